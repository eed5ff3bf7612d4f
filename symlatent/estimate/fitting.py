"""The estimator of Section 7: the model with the best penalised likelihood."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from math import log, sqrt
from typing import Any

from symlatent.budget import Budget
from symlatent.errors import InputError, excerpt, suggestion
from symlatent.estimate.candidates import Candidates, candidates, complete_graphs, one_graph
from symlatent.estimate.lasso import Lasso
from symlatent.estimate.moments import Moments, moments
from symlatent.estimate.naming import named_estimate
from symlatent.estimate.report import Fit
from symlatent.estimate.search import TIE, Search
from symlatent.estimate.simulation import check_count
from symlatent.graph.conditions import satisfies_conditions
from symlatent.model import Model
from symlatent.results import counted

Progress = Callable[[int, str], AbstractContextManager[Callable[[int], None]]]

MAX_GRAPH_SIZE = 1_000
"""Variables plus edges in a given graph. A step's cost grows with the cube of this."""
_PRICES: dict[str, Callable[[float], float]] = {
    "bic": log,
    "hannan-quinn": lambda samples: 2 * log(log(samples)),
}


def fit(
    data: Any,
    *,
    domain: str | None = "domain",
    columns: Sequence[str] | None = None,
    graph: Model | None = None,
    l1: float | None = None,
    max_latents: int | None = None,
    max_edges: int | None = None,
    all_graphs: bool = False,
    criterion: str = "bic",
    runners_up: int = 5,
    seed: int = 0,
    jobs: int = 1,
    time_limit: float | None = None,
    progress: Progress = lambda total, label: nullcontext(lambda done: None),
) -> Fit:
    """Estimate a model from samples whose noise variances change between domains.

    `data` maps names to columns, as a dict or a DataFrame does. `domain` names the column that
    says where each sample is from, or is None for a single domain. `columns` picks the variables.

    By default every graph that meets both conditions is tried, with up to `max_latents` (2) latents
    and `max_edges` edges. `all_graphs` asks only that each latent have two children. `graph` fits
    that one structure. `l1` is the λ of equation (15), which then replaces the `criterion`.
    """
    budget = Budget(time_limit)
    _check_choices(graph, l1, max_latents, max_edges, all_graphs, criterion)
    for name, value in (("runners_up", runners_up), ("seed", seed)):
        check_count(name, value, least=0)
    if graph is not None and columns is not None and set(columns) != set(graph.observed):
        raise InputError("the columns must be the graph's observed variables")
    found = moments(data, domain=domain, columns=columns if graph is None else graph.observed)
    if graph is None:
        latents = 2 if max_latents is None else max_latents
        families = _families(found, latents, max_edges, all_graphs, penalised=l1 is not None)
    else:
        families = [_given(graph, found)]
    if l1 is None:
        search = Search(found, _PRICES[criterion](found.sizes.sum()), 1 + runners_up, seed, budget)
    else:
        search = Search(found, 0.0, 1, seed, budget, Lasso(l1, found))
    total = sum(map(len, families))
    with progress(total, "Fitting") as advance:
        leaders = search.leaders(families, jobs=jobs, advance=advance)

    # Orders that differ only among unconnected variables end at one L1 fit, which is no tie.
    ties = 1 if search.lasso else sum(e.standing <= leaders[0].standing + TIE for e in leaders)
    estimates = [
        named_estimate(entry.run, search, None if graph is None else graph.latent)
        for entry in leaders[: max(ties, search.places)]
        if entry.run is not None
    ]
    estimates[:ties] = sorted(estimates[:ties], key=lambda estimate: estimate.graph_text())
    estimates[ties:] = [
        replace(other, gap=max(other.score - estimates[0].score, 0.0), tied=False)
        for other in estimates[ties:]
    ]
    result = Fit(
        ranking=tuple(estimates),
        criterion="l1" if search.lasso else criterion,
        domains=dict(zip(found.domains, map(int, found.sizes))),
        candidates=total,
        heterogeneous=found.is_heterogeneous,
        notes=(),
    )
    return replace(result, notes=tuple(_notes(result, graph, found)))


def _check_choices(
    graph: Model | None,
    l1: float | None,
    max_latents: int | None,
    max_edges: int | None,
    all_graphs: bool,
    criterion: str,
) -> None:
    if criterion not in _PRICES:
        hint = suggestion(criterion, _PRICES) or f"; choose from {', '.join(_PRICES)}"
        raise InputError(f"{excerpt(criterion)} is no criterion{hint}")
    if graph is not None and not isinstance(graph, Model):
        raise InputError("the graph must be a Model; symlatent.read gives one from a file")
    for name, value in (("max_latents", max_latents), ("max_edges", max_edges)):
        check_count(name, 0 if value is None else value, least=0)
    narrowed = max_edges is not None or all_graphs
    if graph is not None and (narrowed or max_latents is not None):
        raise InputError("--graph leaves nothing to search, so drop the options for a search")
    if l1 is not None and not 0 < l1 <= 1e9:
        raise InputError(f"the L1 penalty must be a positive number up to 1e9, not {excerpt(l1)}")
    if l1 is not None and (narrowed or criterion != "bic"):
        raise InputError("--l1 does not go with --criterion, --max-edges or --all-graphs")


def _families(
    found: Moments, latents: int, max_edges: int | None, all_graphs: bool, *, penalised: bool
) -> list[Candidates]:
    observed, most = len(found.names), 5 if all_graphs else 6
    if observed > 5 or observed + latents > most:
        advice = "give a structure with --graph, or pick fewer variables with --columns"
        if observed <= 5:
            advice = f"use --max-latents {most - observed}, or {advice}"
        raise InputError(
            f"an exhaustive search is not feasible for {observed} observed variables and up to "
            f"{counted(latents, 'latent')} (the limit is {most} variables, 5 of them observed): "
            f"{advice}"
        )
    if penalised:
        return [complete_graphs(observed, latents)]
    families = (
        candidates(observed, count, all_graphs=all_graphs, max_edges=max_edges)
        for count in range(latents + 1)
    )
    return [family for family in families if len(family)]


def _given(graph: Model, found: Moments) -> Candidates:
    most = min(MAX_GRAPH_SIZE, int(MAX_GRAPH_SIZE * sqrt(5 / len(found.sizes))))
    if len(graph.names) + graph.edge_count > most:
        raise InputError(
            f"the graph passes the limit for a fit, which with "
            f"{counted(len(found.sizes), 'domain')} is {most:,} variables and edges together"
        )
    return one_graph(graph.dag)


def _notes(result: Fit, graph: Model | None, found: Moments) -> list[str]:
    model, freedom = result.model, result.degrees_of_freedom
    notes = [] if graph is None else [*graph.notes]
    if graph is not None and graph.free_count < graph.edge_count:
        notes.append("Only the graph's edges were used, not the weights written on them.")
    if not satisfies_conditions(model.dag):
        notes.append(
            "This graph breaks a graphical condition, so another model that is no denser fits "
            "just as well. symlatent verify shows it."
        )
    if result.criterion == "l1":
        notes.append(
            "The L1 penalty favours small weights over few edges, so this graph is often denser "
            "than the truth. Each latent is scaled to a mean noise variance of 1."
        )
    elif result.best.deviance / found.inflation > freedom + 4 * sqrt(2 * freedom) + 10:
        notes.append(
            "The deviance is far above its degrees of freedom, so the model fits poorly: edges or "
            "latents are missing, the weights change between domains, or the noise is not Gaussian."
        )
    if result.heterogeneous and model.latent and len(result.domains) < len(model.names):
        notes.append(
            f"There are fewer domains than the model's {len(model.names)} variables, and the "
            "theory asks for at least as many."
        )
    return notes
