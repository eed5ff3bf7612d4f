"""How many parameters a graph really has, and which weights the covariances pin down.

Both come from the rank of the map from weights and variances to covariances. Counting edges and
variances would be too high: each latent has a free scale, and one with two children has more slack.

>>> confounded = np.array([[[0, 0, 0], [0, 0, 0], [1, 1, 0]]], dtype=bool)  # X1 <- L -> X2
>>> parameter_counts(confounded, observed=2, domains=5).tolist()
[15]
"""

import numpy as np

from symlatent.estimate.likelihood import Runs, slopes
from symlatent.estimate.stacks import Flags, Floats, Integers

_ROUNDING = 1e-11
"""An eigenvalue below this, in a matrix scaled to a unit diagonal, counts as zero."""
_POINTS = 2
"""One random point can fall close to a singular one, so the rank is the largest of several."""


def parameter_counts(shapes: Flags, *, observed: int, domains: int) -> Integers:
    """The generic rank of each shape's Jacobian."""
    information, _, kept = _information(_generic(shapes, observed, domains))
    variance_rank = np.isfinite(kept).sum(axis=-1).max(axis=-1)
    # Dividing by a small eigenvalue of the variances' block magnifies the rounding.
    noise = np.maximum(_ROUNDING, 1e-15 / kept.min(axis=(1, 2)))
    weight_rank = (np.linalg.eigvalsh(information) > noise[:, None]).sum(axis=-1)
    counts: Integers = (domains * variance_rank + weight_rank).reshape(-1, _POINTS).max(axis=1)
    return counts.clip(max=domains * observed * (observed + 1) // 2)


def standard_errors(run: Runs, fixed: Flags) -> Floats:
    """For each edge of one fitted run, given the `fixed` ones; NaN where it is not pinned down."""
    size, domains, _ = run.variances.shape
    shape = np.zeros((1, size, size), dtype=bool)
    shape[0, run.causes, run.effects] = True
    generic = _generic(shape, len(run.roots), domains)
    free = ~fixed[:, None]
    information, _, _ = _information(generic._replace(present=generic.present & free))
    values, vectors = np.linalg.eigh(information)
    point = np.argmin((values <= _ROUNDING).sum(axis=1))
    flat = values[point] <= _ROUNDING
    pinned = np.square(vectors[point][:, flat]).sum(axis=1) < 1e-10

    (information,), (scale,), _ = _information(run._replace(present=free))
    values, vectors = np.linalg.eigh(information)
    inverse = np.square(vectors) @ (~flat / np.maximum(values, _ROUNDING))
    return np.where(pinned, np.sqrt(2 * inverse) / scale, np.nan)


def _generic(shapes: Flags, observed: int, domains: int) -> Runs:
    shapes = shapes.repeat(_POINTS, axis=0)
    count, size, _ = shapes.shape
    # Covariances are linear in the variances, so domains past `size` say no more about weights.
    domains = min(domains, size)
    random = np.random.default_rng(0)
    causes, effects = np.nonzero(shapes.any(axis=0))
    present = shapes[:, causes, effects].T
    weights = random.uniform(0.4, 0.9, present.shape) * random.choice([-1, 1], present.shape)
    variances = np.exp(random.uniform(-1, 1, (size, domains, count)))
    roots = np.zeros((observed, observed, domains, count))
    columns = np.zeros((observed, count), dtype=int)
    sizes = np.ones(domains)
    return Runs(causes, effects, sizes, present, columns, roots, weights * present, variances)


def _information(runs: Runs) -> tuple[Floats, Floats, Floats]:
    """By run: the weights' Hessian once the variances have adapted, divided on both sides by a
    scale; that scale; and each domain's eigenvalues for the variances, with inf for a zero."""
    _, block, system = slopes(runs)
    size = len(system)
    system = system.transpose(3, 2, 0, 1)
    own, scale = _scaled(system[..., :size])
    values, vectors = np.linalg.eigh(own)
    kept = values > _ROUNDING
    absorbed = vectors.swapaxes(-1, -2) @ (system[..., size:-1] / scale[..., None])
    absorbed *= (kept / np.sqrt(np.maximum(values, _ROUNDING)))[..., None]
    whole, scale = _scaled(block.transpose(2, 0, 1))
    absorbed = absorbed.reshape(len(whole), size * len(runs.sizes), -1) / scale[:, None]
    return whole - absorbed.swapaxes(-1, -2) @ absorbed, scale, np.where(kept, values, np.inf)


def _scaled(matrices: Floats) -> tuple[Floats, Floats]:
    scale = np.sqrt(np.einsum("...ii->...i", matrices))
    scale[scale == 0] = 1
    return matrices / scale[..., None] / scale[..., None, :], scale
