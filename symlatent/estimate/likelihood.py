"""The Gaussian likelihood of equation (14) and its derivatives, for many models at once.

In domain t the observed variables have covariance Σ_t = M diag(s_t) Mᵀ, where the mixing matrix M
depends on the weights alone. The deviance is -2 log likelihood, less that of the sample covariances
themselves. The last axis of every array runs over the models, which are called runs.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from symlatent.estimate.stacks import Flags, Floats, Integers, cross, diagonal, eliminate


class Runs(NamedTuple):
    """Models on the same variables, observed first, whose edges all come from one list."""

    causes: Integers
    effects: Integers
    sizes: Floats
    """The number of samples in each domain."""
    present: Flags
    """By edge: whether the run has it."""
    columns: Integers
    """By observed variable: the column of the data that it stands for."""
    roots: Floats
    """By observed variable, column and domain: an R with RRᵀ the sample covariance, and det ±1."""
    weights: Floats
    """By edge."""
    variances: Floats
    """Of the noise terms, by variable and domain."""

    def only(self, places: Integers) -> Runs:
        kept: list[Any] = [part.take(places, axis=-1) for part in self[3:]]
        return Runs(*self[:3], *kept)


class Slopes(NamedTuple):
    """The deviance's gradient and expected Hessian. Variances of two domains do not interact."""

    by_weight: Floats
    weight_block: Floats
    variance_system: Floats
    """By variable and domain: [variance block | variance-by-weight block | gradient]."""


def total_effects(runs: Runs) -> Floats:
    """(I - F)⁻¹ as (I + F)(I + F²)(I + F⁴)..., which ends because F is nilpotent."""
    size, _, count = runs.variances.shape
    power = np.zeros((size, size, count))
    power[runs.effects, runs.causes] = runs.weights
    total = power.copy()
    diagonal(total)[...] = 1
    for _ in range((size - 1).bit_length() - 1):
        power = cross(power.swapaxes(0, 1), power)
        total += cross(total.swapaxes(0, 1), power)
    return total


def deviance(runs: Runs) -> Floats:
    count = len(runs.roots)
    columns = total_effects(runs)[:count].swapaxes(0, 1)[:, :, None]
    implied = cross(columns * runs.variances[:, None], columns)
    system = eliminate(np.concatenate([implied, runs.roots], axis=1))
    whitened = system[:, count:]
    each = 2 * np.log(diagonal(system)).sum(0) + np.einsum("ij...,ij...->...", whitened, whitened)
    value: Floats = np.einsum("t,tr->r", runs.sizes, each - count)
    return value


def slopes(runs: Runs) -> Slopes:
    """Σ changes by m_v m_vᵀ with a variance, and by m_c u_vᵀ + u_v m_cᵀ with the weight of v → c.

    Here u_v is the covariance of v with the observed variables. In coordinates where Σ = I, the
    expected Hessian is made of the inner products of these changes.
    """
    causes, effects, sizes = runs[:3]
    count, size = len(runs.roots), len(runs.variances)
    total = total_effects(runs)
    system = np.empty((count, 2 * (count + size), *runs.variances.shape[1:]))
    roots, mixing = system[:, count : 2 * count], system[:, 2 * count : -size]
    shared = system[:, -size:]
    roots[...] = runs.roots
    mixing[...] = total[:count, :, None]
    shared[...] = cross((mixing * runs.variances).swapaxes(0, 1), total.swapaxes(0, 1)[:, :, None])
    system[:, :count] = shared[:, :count]
    eliminate(system)
    # The fourth root on each side weights every product of four by the domain's size.
    system[:, 2 * count :] *= sizes[:, None] ** 0.25
    residual = -cross(roots.swapaxes(0, 1), roots.swapaxes(0, 1))
    diagonal(residual)[...] += 1
    pulled = cross(residual, mixing) * sizes[:, None] ** 0.5
    plain, mixed, double = cross(mixing, mixing), cross(mixing, shared), cross(shared, shared)

    crosswise = _at(mixed, effects, causes)
    block = np.einsum("abtr,abtr->abr", _at(plain, effects, effects), _at(double, causes, causes))
    block += np.einsum("abtr,batr->abr", crosswise, crosswise)
    block *= 2 * runs.present[:, None] * runs.present
    by_weight = np.einsum("ketr,ketr->er", pulled.take(effects, 1), shared.take(causes, 1))

    variance_system = np.empty((size, size + len(causes) + 1, *runs.variances.shape[1:]))
    np.square(plain, out=variance_system[:, :size])
    np.multiply(plain.take(effects, 1), mixed.take(causes, 1), out=variance_system[:, size:-1])
    variance_system[:, size:-1] *= 2.0 * runs.present[:, None]
    variance_system[:, -1] = np.einsum("kv...,kv...->v...", pulled, mixing)
    return Slopes(2 * by_weight * runs.present, block, variance_system)


def _at(matrices: Floats, rows: Integers, columns: Integers) -> Floats:
    flat = matrices.reshape(-1, *matrices.shape[2:])
    return flat.take(rows[:, None] * len(matrices) + columns, axis=0)
