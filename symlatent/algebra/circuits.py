"""Sparse vectors of the form: one given row, plus any combination of the kernel rows.

The rows are a model's equations, and the kernel rows those of its latents. Another model with the
same mixing columns consists of one such vector for each row, so these vectors are all that a rival
can be made of.
"""

from collections.abc import Container, Iterator, Sequence

from symlatent.algebra.sparse import Vector, add_multiple
from symlatent.budget import Budget
from symlatent.weights import size

Found = dict[frozenset[int], Vector]
"""Vectors by their support, which determines one of minimal support."""


class Circuits:
    """Searches among `rows`, of which those from `first_kernel_row` on may be added to others."""

    def __init__(self, rows: Sequence[Vector], first_kernel_row: int, budget: Budget) -> None:
        self._rows, self._first_kernel_row, self._budget = rows, first_kernel_row, budget
        self._kernel_rows_at: list[dict[int, None]] = [{} for _ in rows]
        for index in range(first_kernel_row, len(rows)):
            for column in rows[index]:
                self._kernel_rows_at[column][index] = None
        self._own_columns = [
            sum(len(self._kernel_rows_at[column]) == 1 for column in row) for row in rows
        ]

    def sparsest(self, settled: Container[int]) -> Iterator[tuple[int, Found]]:
        """For each row that is not `settled`, all of its sparsest vectors. Uses up the search.

        A kernel row with more columns to itself than shared with the rows still to be searched
        only ever adds entries. Such rows are retired first, and a tree retires altogether.
        """
        rows, first = self._rows, self._first_kernel_row
        users: list[set[int]] = [set() for _ in rows]
        waiting = [index for index in range(first) if index not in settled]
        for index in (*waiting, *range(first, len(rows))):
            for column in rows[index]:
                users[column].add(index)
        margin = {
            index: 2 * sum(len(users[column]) == 1 for column in rows[index]) - len(rows[index])
            for index in range(first, len(rows))
        }
        ready = [index for index in margin if margin[index] > 0]
        while ready or waiting:
            index = ready.pop() if ready else waiting.pop()
            if index not in settled:
                yield index, self.within(index, len(rows[index]), only_sparsest=True)
            margin.pop(index, None)
            for column in rows[index]:
                self._kernel_rows_at[column].pop(index, None)
                users[column].remove(index)
                if len(users[column]) == 1 and (last := min(users[column])) in margin:
                    margin[last] += 2
                    if margin[last] in (1, 2):
                        ready.append(last)
        for index in margin:
            if index not in settled:
                yield index, self.within(index, len(rows[index]), only_sparsest=True)

    def within(self, index: int, most: int, *, only_sparsest: bool = False) -> Found:
        """Every vector of minimal support for this row with at most `most` entries, at least.

        Any other such vector lacks an entry that the current one has. So branch on the first entry
        it lacks: cancel that with one of the unused rows, and keep those before it.
        """
        found: Found = {}
        start = self._rows[index]
        # A row with this many columns that no other kernel row has cannot fit.
        too_many = most + len(start) + 1
        branches: list[Iterator[tuple[Vector, set[int], dict[int, Vector]]]] = []

        def branch(
            vector: Vector, kept: set[int], reduced: dict[int, Vector]
        ) -> Iterator[tuple[Vector, set[int], dict[int, Vector]]]:
            options = []
            for column in vector:
                if column not in kept:
                    able = [row for row, entries in reduced.items() if column in entries]
                    able += [
                        row
                        for row in self._kernel_rows_at[column]
                        if row not in reduced and row != index and self._own_columns[row] < too_many
                    ]
                    if able:
                        options.append((len(able), column, able))
                    else:
                        kept.add(column)
            self._budget.spend(5 + len(vector) * (2 + len(reduced) // 8))
            for _, column, able in sorted(options):
                if len(kept) > most:
                    return
                yield self._cancel(vector, column, able, kept, reduced)
                kept.add(column)

        branches.append(iter([(start, set(), {})]))
        while branches:
            if (state := next(branches[-1], None)) is None:
                branches.pop()
                continue
            vector = state[0]
            if len(vector) <= most:
                if only_sparsest and len(vector) < most:
                    found, most = {}, len(vector)
                found.setdefault(frozenset(vector), vector)
            branches.append(branch(*state))
        return found

    def _cancel(
        self, vector: Vector, column: int, able: list[int], kept: set[int], old: dict[int, Vector]
    ) -> tuple[Vector, set[int], dict[int, Vector]]:
        """Spend one of the `able` rows to clear the column, in the vector and in the others."""
        rows = {row: old.get(row) or self._rows[row] for row in able}
        spent = min(able, key=lambda row: len(rows[row]))
        pivot = dict(rows.pop(spent))
        lead = -pivot.pop(column)

        def cleared(entries: Vector) -> Vector:
            result = dict(entries)
            factor = result.pop(column) / lead
            self._budget.spend(3 + len(entries) // 8 + len(pivot) * size(factor))
            add_multiple(result, factor, pivot)
            return result

        reduced: dict[int, Vector] = (
            old | {row: cleared(entries) for row, entries in rows.items()} | {spent: {}}
        )
        return cleared(vector), set(kept), reduced
