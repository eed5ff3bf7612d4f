"""Lemmas 1 to 4 as an algorithm: from mixing columns, in any order and scale, to a model.

Columns are placed from the sinks up. A row is *known* once its observed variable is placed.

- Lemma 4: a column may come next if it has at most one unknown row. With one it is that observed
  variable, and with none it is a latent.
- Lemma 2: its children are the fewest placed columns that span it on the known rows. Under the
  three conditions they are the only solution that spans no other placed column.
- Lemma 3, corrected: it does come next if those span no other waiting column whose unknown rows
  are among its own.
- Lemma 1: the coefficients over the children are the weights.

The paper places a whole layer at once. The arguments need only that placed variables have their
children placed, so here it is one column at a time, which spares the search for those not ready.

>>> from symlatent.weights import ONE
>>> recover_by_lemmas(["X", "Y"], [{1: ONE}, {0: 2 * ONE, 1: 6 * ONE}])
Model([['X', 'Y', '3']], latent=[], observed=['X', 'Y'])
"""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from symlatent.algebra.combination import combination
from symlatent.algebra.descent import descend
from symlatent.algebra.sparse import Vector, add_multiple
from symlatent.algebra.tableau import Tableau, residue_columns
from symlatent.budget import UNLIMITED, Budget
from symlatent.identify.assembly import Placement, assemble
from symlatent.model import Model
from symlatent.weights import Weight, size

Columns = Sequence[Mapping[int, Weight]]


def recover_by_lemmas(
    observed: Sequence[str], columns: Columns, budget: Budget = UNLIMITED
) -> Model | None:
    """The model that the lemmas give, or None if they stall. No verdict, and no other method.

    Each column holds its non-zero entries by row, and row i belongs to `observed[i]`.
    """
    placed = []
    for placement in placements(columns, budget):
        if placement.forced:
            return None
        placed.append(placement)
    if len(placed) < len(columns) or sum(step.row is not None for step in placed) < len(observed):
        return None
    return assemble(observed, columns, placed).model


def placements(
    columns: Columns, budget: Budget = UNLIMITED, *, patience: int | None = None
) -> Iterator[Placement]:
    """Places the non-zero columns for as long as one has at most one unknown row.

    Where the lemmas stall, or a search passes `patience` steps, a column is placed by force. So
    every matrix that an acyclic model generates is placed whole.
    """
    order = list(alike_sinks_first(columns))
    if sum(row is not None for _, row in order) == sum(map(bool, columns)):
        return _without_latents(columns, order, budget)
    return _Placer(columns, budget, patience).run(group for group, _ in order)


def _without_latents(
    columns: Columns, order: list[tuple[list[int], int | None]], budget: Budget
) -> Iterator[Placement]:
    """The columns are triangular, so each has just one solution, found from the top row down."""
    owned = [(group[0], row) for group, row in order if row is not None]
    height = {row: place for place, (_, row) in enumerate(owned)}
    for column, row in owned:
        rest = {index: entry for index, entry in columns[column].items() if index != row}
        coefficients: Vector = {}
        due = sorted(-height[index] for index in rest)
        while rest:
            child, top = owned[-heappop(due)]
            if top in rest:
                coefficients[child] = factor = rest[top] / columns[child][top]
                budget.spend(len(columns[child]) * size(factor))
                for index in columns[child].keys() - rest.keys():
                    heappush(due, -height[index])
                add_multiple(rest, -factor, columns[child])
        yield Placement(column, row, coefficients, False)


def alike_sinks_first(columns: Columns) -> Iterator[tuple[list[int], int | None]]:
    """The columns grouped by their non-zero rows, each group with the one row that it adds, if any.

    Groups with fewer rows come first where there is a choice. Unless paths cancel, that puts every
    variable after its descendants or beside them. Groups that no order reaches are left out.
    """
    by_rows: dict[frozenset[int], list[int]] = {}
    for label, column in enumerate(columns):
        by_rows.setdefault(frozenset(column), []).append(label)
    groups = list(by_rows.values())
    unknown = [set(rows) for rows in by_rows]
    reaching: dict[int, list[int]] = {}
    for group, rows in enumerate(unknown):
        for row in rows:
            reaching.setdefault(row, []).append(group)
    sizes = [len(rows) for rows in unknown]
    due = sorted((rows, group) for group, rows in enumerate(sizes) if rows <= 1)
    while due:
        group = heappop(due)[1]
        new = next(iter(unknown[group]), None)
        yield groups[group], new
        for other in () if new is None else reaching[new]:
            unknown[other].discard(new)
            if len(unknown[other]) == 1:
                heappush(due, (sizes[other], other))


class _Attempt(NamedTuple):
    column: int
    children: list[int]
    ready: bool


class _Placer:
    """Keeps every column written over a basis of placed ones and of the unknown rows' unit vectors.

    The unit vector of row i has the label ~i, which is negative.
    """

    def __init__(self, columns: Columns, budget: Budget, patience: int | None) -> None:
        self._columns, self._budget, self._patience = columns, budget, patience
        images = enumerate(residue_columns(columns, budget))
        self._tableau = Tableau(
            {label: {~row: entry for row, entry in image.items()} for label, image in images},
            budget,
        )
        self._placed: dict[int, int] = {}
        self._observed: list[int] = []
        # For each waiting column: its fewest entries so far, when it had them, and which they were.
        self._shortest: dict[int, tuple[int, int, list[int]]] = {}
        self._displaced: list[int] = []

    def run(self, groups: Iterable[list[int]]) -> Iterator[Placement]:
        for group in groups:
            if not self._columns[group[0]]:
                continue
            while waiting := [column for column in group if column not in self._placed]:
                yield self._place(self._choose(waiting))

    def _choose(self, waiting: list[int]) -> _Attempt:
        """The first column found to be ready, or else the one with the fewest children.

        Showing that a column is not ready can take far longer than finding one that is, so the
        searches take turns, and the likelier ones start earlier.
        """
        written, shortest = self._tableau.columns, self._shortest
        for column in waiting:
            if column not in shortest or len(written[column]) < shortest[column][0]:
                members = [member for member in written[column] if member >= 0]
                shortest[column] = len(written[column]), len(self._placed), members
        waiting.sort(key=lambda column: shortest[column][:2])
        failed: list[_Attempt] = []
        running: list[Generator[None, None, _Attempt]] = []
        started = 0
        while running or started < len(waiting):
            joining = waiting[started : 2 * started + 1]
            started += len(joining)
            turn, running = running + [self._attempt(column, waiting) for column in joining], []
            for search in turn:
                try:
                    next(search)
                    running.append(search)
                except StopIteration as end:
                    attempt: _Attempt = end.value
                    if attempt.ready:
                        return attempt
                    failed.append(attempt)
        return min(failed, key=lambda attempt: len(attempt.children))

    def _attempt(self, column: int, waiting: list[int]) -> Generator[None, None, _Attempt]:
        """Lemmas 2 and 3 for one column. Columns that have to come before it join `waiting`."""
        tableau, placed = self._tableau, self._placed
        if column in self._shortest and self._shortest[column][0] < len(tableau.columns[column]):
            self._into_basis(self._shortest[column][2])
        units = [member for member in tableau.columns[column] if member < 0]
        children, closed = [member for member in tableau.columns[column] if member >= 0], True
        spanned = tableau.spanned_by(tableau.columns[column].keys())
        if others := [other for other in spanned if other in placed]:
            part = tableau.part([column, *others])
            support, closed = yield from descend(part, column, self._patience)
            children = [member for member in support if member >= 0]
            if closed:
                self._into_basis(children)
                spanned = tableau.spanned_by({*children, *units})
        if not closed:
            spanned = [other for other in spanned if other not in placed]
        earlier = [other for other in spanned if other != column]
        waiting += sorted(set(earlier).difference(waiting) - placed.keys()) if earlier else ()
        return _Attempt(column, children, closed and not earlier)

    def _into_basis(self, children: list[int]) -> None:
        tableau = self._tableau
        for child in children:
            if child in tableau.columns:
                leaving = self._least_needed(tableau.columns[child].keys() - children)
                tableau.exchange(entering=child, leaving=leaving)
                self._displaced.append(leaving)

    def _restore_displaced(self) -> None:
        """Recent columns are the likeliest children of the next, so they return to the basis."""
        tableau, age = self._tableau, self._placed.__getitem__
        for column in sorted(set(self._displaced), key=age, reverse=True):
            if column in tableau.columns:
                oldest = min(tableau.columns[column], key=age)
                if age(oldest) < age(column):
                    tableau.exchange(entering=column, leaving=oldest)
        self._displaced.clear()

    def _least_needed(self, members: set[int]) -> int:
        users, placed = self._tableau.users, self._placed
        return min(members, key=lambda member: (len(users[member]), placed[member]))

    def _place(self, attempt: _Attempt) -> Placement:
        column, tableau = attempt.column, self._tableau
        unit = min(tableau.columns[column])
        row = ~unit if unit < 0 else None
        coefficients = self._solve(column, row, attempt.children)
        forced = not attempt.ready or coefficients is None
        if coefficients is None:  # the prime made a dependence up; the observed columns span all
            coefficients = self._solve(column, row, self._observed)
            assert coefficients is not None
        if row is None:
            leaving = self._least_needed(set(tableau.columns[column]))
            tableau.exchange(entering=column, leaving=leaving)
        else:
            tableau.exchange(entering=column, leaving=unit)
            tableau.remove(unit)
            self._observed.append(column)
        self._placed[column] = len(self._placed)
        self._restore_displaced()
        return Placement(column, row, coefficients, forced)

    def _solve(self, column: int, row: int | None, children: list[int]) -> Vector | None:
        """Lemma 1, in exact arithmetic."""
        over = {child: self._columns[child] for child in children}
        return combination(self._columns[column], over, self._budget, ignoring=row)
