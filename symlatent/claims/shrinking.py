"""Making a counterexample smaller, and its weights easier to read."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from symlatent.budget import OutOfBudgetError
from symlatent.claims.cases import Case, Graph
from symlatent.claims.claim import Claim
from symlatent.claims.points import Point
from symlatent.claims.trials import Trials
from symlatent.graph.subsets import mask_of
from symlatent.model import Model
from symlatent.weights import ONE, Weight

_SIMPLE_POINTS = 120
_SIMPLE_WEIGHTS = (ONE, -ONE, 2 * ONE, -2 * ONE, 3 * ONE)


def shrunk(claim: Claim, case: Case, admits: Callable[[Model], bool]) -> Case:
    """Drops variables and edges for as long as a counterexample remains, and time does."""
    with suppress(OutOfBudgetError):
        while smaller := next(_smaller_counterexamples(claim, case, admits), None):
            case = smaller
    return case


def with_simple_weights(claim: Claim, case: Case) -> Case:
    if case.point.is_symbolic:
        return case
    budget = case.point.budget
    with suppress(OutOfBudgetError):
        # Changing one weight leaves the locus, so first try whole points that lie on it.
        points = Trials(case.children, searching=True, budget=budget).simple_points(_SIMPLE_POINTS)
        for point in sorted(points, key=_length):
            if _length(point) < _length(case.point) and claim.broken_by(Case(point, case.latent)):
                case = Case(point, case.latent)
        for place in range(len(case.shape.edges)):
            before, after = case.point.weights[:place], case.point.weights[place + 1 :]
            for weight in _SIMPLE_WEIGHTS:
                point = Point(case.shape, [*before, weight, *after], budget)
                if _length(point) < _length(case.point) and claim.broken_by(
                    Case(point, case.latent)
                ):
                    case = Case(point, case.latent)
    return case


def _length(point: Point) -> tuple[int, list[str]]:
    texts = [str(weight) for weight in point.weights]
    return sum(map(len, texts)), sorted(texts, reverse=True)


def _smaller_counterexamples(
    claim: Claim, case: Case, admits: Callable[[Model], bool]
) -> Iterator[Case]:
    graphs = [(graph, kept) for graph, kept in _smaller_graphs(case) if admits(graph.free.model())]
    if not case.point.is_symbolic:
        for graph, kept in graphs:
            point = Point(graph.free.shape, kept, case.point.budget)
            if claim.broken_by(inherited := Case(point, graph.free.latent)):
                yield inherited
    # A cancellation seldom survives a deletion, so the smaller graphs get weights of their own.
    for graph, _ in graphs:
        yield from (t.case for t in claim.trials(graph) if t.case and t.holds is False)


def _smaller_graphs(case: Case) -> Iterator[tuple[Graph, list[Weight]]]:
    """Each graph with one variable or one edge fewer, and the weights that it keeps."""
    variables = list(case.shape.variables)
    weights = dict(zip(case.shape.edges, case.point.weights))

    def part(kept: list[int], dropped: tuple[int, int] | None) -> tuple[Graph, list[Weight]]:
        edges = {
            (kept.index(parent), kept.index(child)): weight
            for (parent, child), weight in weights.items()
            if parent in kept and child in kept and (parent, child) != dropped
        }
        rows = tuple(mask_of(c for parent, c in edges if parent == v) for v in range(len(kept)))
        latent = mask_of(place for place, v in enumerate(kept) if case.latent >> v & 1)
        trials = Trials(rows, searching=True, budget=case.point.budget)
        return Graph(trials, latent), list(edges.values())

    for variable in variables:
        if case.observed != 1 << variable:
            yield part([other for other in variables if other != variable], None)
    for edge in weights:
        yield part(variables, edge)
