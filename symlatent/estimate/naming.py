"""From a fitted run back to the user's names and units."""

from collections.abc import Sequence
from itertools import count, islice
from math import isnan

import numpy as np

from symlatent.estimate.likelihood import Runs, deviance
from symlatent.estimate.parameters import parameter_counts, standard_errors
from symlatent.estimate.report import Estimate, EstimatedWeight
from symlatent.estimate.search import Search
from symlatent.estimate.stacks import Flags, Floats
from symlatent.model import Model


def named_estimate(run: Runs, search: Search, latent: Sequence[str] | None) -> Estimate:
    """As if it were the only candidate. Without names for the latents, they are L1, L2, ..."""
    data, lasso = search.data, search.lasso
    observed, size = len(data.names), len(run.variances)
    weights = run.weights[:, 0]
    shape = np.zeros((size, size), dtype=bool)
    shape[run.causes, run.effects] = weights != 0 if lasso else True
    hidden = [v for v in range(observed, size) if latent is not None or shape[v].any()]
    if latent is None:
        unused = (name for number in count(1) if (name := f"L{number}") not in data.names)
        latent = list(islice(unused, len(hidden)))
    variables = [*np.argsort(run.columns[:, 0]).tolist(), *hidden]
    names = dict(zip(variables, [*data.names, *latent]))

    if lasso:
        units, fixed = lasso.units(run)[:, 0], np.zeros(len(weights), dtype=bool)
        errors = np.full(len(weights), np.nan)
    else:
        units, fixed = _marker_units(run, data.units)
        errors = standard_errors(run, fixed)
    factors = units[run.effects] / units[run.causes]
    place = {variable: number for number, variable in enumerate(variables)}
    edges = sorted(
        (cause < observed, place[cause], place[effect], cause, effect, edge)
        for edge, (cause, effect) in enumerate(zip(run.causes.tolist(), run.effects.tolist()))
        if shape[cause, effect] and effect in place and cause in place
    )
    estimates = []
    for *_, cause, effect, edge in edges:
        status = "unpinned" if isnan(errors[edge]) else "pinned"
        status = "penalised" if lasso else "scale" if fixed[edge] else status
        error = _rounded(abs(errors[edge] * factors[edge])) if status == "pinned" else None
        value = _rounded(weights[edge] * factors[edge])
        estimates.append(EstimatedWeight(names[cause], names[effect], value, status, error))

    misfit = max(float(deviance(run)[0]), 0.0)
    parameters = int(parameter_counts(shape[None], observed=observed, domains=len(data.sizes))[0])
    penalty = float(lasso.cost(run)[0]) if lasso else search.price * parameters
    variances = run.variances[..., 0] * np.outer(units, data.levels) ** 2
    return Estimate(
        model=Model(
            # A weight of exactly 0 would take the edge out of the graph.
            [(cause, effect, value or None) for cause, effect, value, *_ in estimates],
            observed=data.names,
            latent=latent,
            description="An estimate from data, by symlatent fit.",
        ),
        score=data.saturated + misfit + penalty,
        gap=0.0,
        tied=True,
        log_likelihood=-(data.saturated + misfit) / 2,
        deviance=misfit,
        parameters=parameters,
        weights=tuple(estimates),
        variances={name: tuple(map(_rounded, variances[v])) for v, name in names.items()},
    )


def _marker_units(run: Runs, column_units: Floats) -> tuple[Floats, Flags]:
    """Each variable's unit, such that one edge out of each latent has weight 1; and those edges.

    That edge leads to the latent's first child, passing over any that it barely affects.
    """
    observed, size = len(run.columns), len(run.variances)
    order = np.concatenate([run.columns[:, 0], np.arange(observed, size)])
    units = np.concatenate([column_units[run.columns[:, 0]], np.ones(size - observed)])
    weights = run.weights[:, 0]
    markers = []
    for latent in range(observed, size):
        own = np.flatnonzero((run.causes == latent) & (weights != 0))
        if len(seen := own[run.effects[own] < observed]):
            own = seen
        if len(own):
            strong = own[np.abs(weights[own]) >= np.abs(weights[own]).max() / 10]
            markers.append(strong[np.argmin(order[run.effects[strong]])])
    for _ in markers:  # a latent's unit may come from another's, along a chain
        units[run.causes[markers]] = weights[markers] * units[run.effects[markers]]
    return units, np.isin(np.arange(len(weights)), markers)


def _rounded(value: float) -> float:
    return float(f"{value:.6g}")
