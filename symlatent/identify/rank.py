"""The rank of M_K^J beside a minimum cut from J to K (Proposition 1).

The rank comes from algebra and the cut from the graph; neither is derived from the other.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from symlatent.algebra.rank import exact_rank, total_effects
from symlatent.budget import LISTING_TIME_LIMIT, Budget
from symlatent.errors import InputError, excerpt
from symlatent.graph.cuts import minimum_cut
from symlatent.model import Model
from symlatent.results import Result, arrow, listing, shown
from symlatent.weights import ZERO, Symbolic, parse_weight, spelled, to_public, to_sympy

if TYPE_CHECKING:
    from fractions import Fraction


@dataclass(frozen=True)
class Rank(Result):
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    matrix: tuple[tuple[Fraction | Symbolic, ...], ...]
    """The total effects, with a row for each target and a column for each source."""
    rank: int
    cut: tuple[str, ...]
    paths: tuple[tuple[str, ...], ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "sources": [*self.sources],
            "targets": [*self.targets],
            "matrix": self._cells(),
            "rank": self.rank,
            "cut": [*self.cut],
            "paths": [[*path] for path in self.paths],
        }

    def to_sympy(self) -> Any:
        import sympy

        return sympy.Matrix([[to_sympy(parse_weight(e)) for e in row] for row in self.matrix])

    def _cells(self) -> list[list[str]]:
        return [[spelled(entry) for entry in row] for row in self.matrix]

    def __str__(self) -> str:
        table = [["", *map(shown, self.sources)]]
        table += [[shown(name), *row] for name, row in zip(self.targets, self._cells())]
        widths = [min(60, max(map(len, column))) for column in zip(*table)]
        cancels = "less than" if self.rank < len(self.cut) else "equal to"
        lines = [f"rank {self.rank}, {cancels} the minimum cut of {len(self.cut)}"]
        if self.rank < len(self.cut):
            lines.append("  These weights cancel, so they are not bottleneck faithful.")
        lines.append("  Total effects of the sources (columns) on the targets (rows):")
        lines += ["    " + "  ".join(map(str.rjust, row, widths)) for row in table]
        lines.append(f"  A minimum cut, which every path meets: {listing(self.cut, len(self.cut))}")
        if self.paths:
            lines += ["  As many disjoint paths:", *(f"    {arrow(*path)}" for path in self.paths)]
        return "\n".join(lines)


def rank(
    model: Model,
    sources: Iterable[str],
    targets: Iterable[str] | None = None,
    *,
    time_limit: float | None = LISTING_TIME_LIMIT,
) -> Rank:
    """The exact rank of the total effects of `sources` on `targets`, and a minimum cut.

    The targets are all the observed variables unless given.
    """
    targets = model.observed if targets is None else targets
    budget = Budget(time_limit)
    starts, ends = _places(model, sources, "source"), _places(model, targets, "target")
    columns = total_effects(model, starts, ends, budget)
    cut = minimum_cut(model.dag.children, sources=starts, targets=ends)

    def named(variables: Iterable[int]) -> tuple[str, ...]:
        return tuple(model.names[variable] for variable in variables)

    zero = to_public(ZERO)
    return Rank(
        sources=named(starts),
        targets=named(ends),
        matrix=tuple(
            tuple(to_public(column[end]) if end in column else zero for column in columns)
            for end in ends
        ),
        rank=exact_rank(columns, budget),
        cut=named(cut.variables),
        paths=tuple(map(named, cut.paths)),
    )


def _places(model: Model, names: Iterable[str], role: str) -> list[int]:
    places: dict[int, None] = {}
    for name in [names] if isinstance(names, str) else names:
        if (place := model.variable(name)) in places:
            raise InputError(f"the {role} {excerpt(name)} is given twice")
        places[place] = None
    if not places:
        raise InputError(f"give at least one {role}")
    return list(places)
