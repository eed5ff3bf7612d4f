"""Where the optimiser starts. The likelihood has local optima, so it starts in several places."""

import numpy as np

from symlatent.estimate.likelihood import Runs
from symlatent.estimate.moments import Moments
from symlatent.estimate.stacks import Flags, Floats, Integers


def starting_runs(
    data: Moments, shapes: Flags, columns: Integers, random: np.random.Generator
) -> Runs:
    """A run for each shape and choice of columns. Every other one follows the correlations."""
    count, size, _ = shapes.shape
    causes, effects = np.nonzero(shapes.any(axis=0))
    present = shapes[:, causes, effects].T.copy()
    roots = data.roots[columns].transpose(1, 2, 3, 0).copy()
    spread = np.square(roots).sum(axis=1)
    variances = np.empty((size, len(data.sizes), count))
    variances[: len(roots)] = spread / 2
    variances[len(roots) :] = spread.mean(axis=0) / 4
    weights = random.uniform(0.3, 1.3, present.shape) * present
    runs = Runs(causes, effects, data.sizes, present, columns.T, roots, weights, variances)
    directions = random.choice([-1.0, 1.0], present.shape)
    directions[:, ::2] = _correlations(runs, data, directions)[:, ::2]
    return runs._replace(weights=weights * directions)


def _correlations(runs: Runs, data: Moments, signs: Floats) -> Floats:
    """Between the ends of each edge, a latent standing for a blend of its children.

    Each variable is a unit vector, and a few rounds turn each blend to what its children share.
    """
    count, size = len(data.names), len(runs.variances)
    scaled = data.roots / np.sqrt(np.square(data.roots).sum(axis=1, keepdims=True))
    pooled = np.einsum("ikt,jkt,t->ij", scaled, scaled, data.sizes / data.sizes.sum())
    values, axes = np.linalg.eigh(pooled)
    vectors = np.zeros((size, signs.shape[1], count))
    vectors[:count] = (axes * np.sqrt(np.abs(values)))[runs.columns]
    correlations = signs
    for _ in range(min(size - count, 6) + 1):
        for latent in reversed(range(count, size)):
            own = runs.causes == latent
            shares = runs.weights[own] * np.where(correlations[own] < 0, -1, 1)
            blend = np.einsum("er,erk->rk", shares, vectors[runs.effects[own]])
            vectors[latent] = blend / (np.linalg.norm(blend, axis=1, keepdims=True) + 1e-9)
        correlations = np.einsum("erk,erk->er", vectors[runs.causes], vectors[runs.effects])
    return correlations
