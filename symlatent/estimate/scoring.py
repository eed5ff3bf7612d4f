"""Minimising the deviance by Fisher scoring with Levenberg-Marquardt damping."""

from collections.abc import Callable

import numpy as np

from symlatent.budget import Budget
from symlatent.estimate.lasso import Lasso
from symlatent.estimate.likelihood import Runs, deviance, slopes
from symlatent.estimate.stacks import Floats, back_substitute, cross, diagonal, eliminate

_HORIZON = 8
"""A run is given up once it would take more steps than this, at its pace, to catch up."""
_TINY = 1e-14


@np.errstate(all="ignore")  # a step too far gives NaN, which is no gain and so is taken back
def minimise(
    runs: Runs,
    budget: Budget,
    *,
    tolerance: float,
    steps: int,
    lag: Callable[[Floats], Floats] = np.zeros_like,
    lasso: Lasso | None = None,
) -> tuple[Runs, Floats]:
    """Each run at a local minimum, and the objective there.

    Given every run's objective, `lag` says how far each is from being of any interest.
    """

    def objective(runs: Runs) -> Floats:
        return deviance(runs) + (lasso.cost(runs) if lasso else 0)

    values = np.nan_to_num(objective(runs), nan=1e300)
    active = np.arange(len(values))
    final, runs = runs.only(active), runs.only(active)
    damping, stalls = np.full(len(values), 0.3), np.zeros(len(values))
    for remaining in reversed(range(steps)):
        budget.spend()
        trial = _step(runs, damping, lasso)
        reached = objective(trial)
        gain = values[active] - reached
        better = gain > 0
        np.copyto(runs.weights, trial.weights, where=better)
        np.copyto(runs.variances, trial.variances, where=better)
        values[active[better]] = reached[better]
        damping = np.maximum(damping * np.where(better, 0.25, 5), 1e-10)
        # A run ends after two steps that barely gain, or eight that overshoot.
        enough = np.maximum(tolerance, lag(values)[active] / _HORIZON)
        stalls = np.where(gain > enough, 0, stalls + np.where(gain > -tolerance, 4, 1))
        going = np.flatnonzero(stalls < 8) if remaining else active[:0]
        if len(going) < len(active):
            final.weights[:, active], final.variances[..., active] = runs.weights, runs.variances
            if not len(going):
                break
            runs = runs.only(going)
            active, damping, stalls = active[going], damping[going], stalls[going]
    return final, values


def _step(runs: Runs, damping: Floats, lasso: Lasso | None) -> Runs:
    """Solve for the weights by the Schur complement of the variances, then for the variances."""
    by_weight, block, system = found = slopes(runs)
    signs = lasso.add_to(found, runs) if lasso else None
    curvature = diagonal(system)
    curvature *= 1 + damping
    # A variance that is pushed towards zero stiffens as it nears it (Coleman and Li's scaling).
    curvature += 0.3 * np.maximum(system[:, -1], 0) / runs.variances + _TINY
    coupling = eliminate(system)[:, len(system) :]
    reduced = -cross(coupling[:, :-1], coupling, summed=True)
    reduced[:, :-1] += block
    reduced[:, -1] += by_weight
    diagonal(reduced)[...] += damping * diagonal(block) + _TINY
    move = back_substitute(eliminate(reduced), reduced[:, -1])
    weights = runs.weights - move
    if signs is not None:
        weights[weights * signs <= 0] = 0
    rest = coupling[:, -1] - np.einsum("vetr,er->vtr", coupling[:, :-1], move)
    variances = runs.variances - back_substitute(system, rest)
    floor = np.maximum(runs.variances / 20, _TINY)
    return runs._replace(weights=weights, variances=np.maximum(variances, floor))
