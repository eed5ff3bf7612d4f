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

_State = tuple[Vector, set[int], dict[int, Vector]]
"""A vector, the entries that must stay in it, and the rows changed so far (empty if spent)."""


class Circuits:
    """Searches among `rows`, of which those from `first_kernel_row` on may be added to others.

    `height` orders the columns, sinks first. Cancelling low columns first soon reaches those that
    no row can cancel, which ends a branch.
    """

    def __init__(
        self, rows: Sequence[Vector], first_kernel_row: int, height: Sequence[int], budget: Budget
    ) -> None:
        self._rows, self._first_kernel_row = rows, first_kernel_row
        self._height, self._budget = height, budget
        self._kernel_rows_at: list[dict[int, None]] = [{} for _ in rows]
        for index in range(first_kernel_row, len(rows)):
            for column in rows[index]:
                self._kernel_rows_at[column][index] = None
        self._own_columns = [
            sum(len(self._kernel_rows_at[column]) == 1 for column in row) for row in rows
        ]

    def sparsest(self, settled: Container[int]) -> Iterator[tuple[int, Found]]:
        """All the sparsest vectors of each row that might have any but itself. Uses up the search.

        A kernel row with more columns to itself than it shares only ever adds entries, so it is
        retired as soon as it has been searched. No mixing column may be zero or a multiple of
        another, so every kernel vector has three entries or more. Then a row that shares only one
        column can neither gain nor help, and trees need no search at all.
        """
        rows, first = self._rows, self._first_kernel_row
        shared = {i: 0 for i in range(len(rows)) if i >= first or i not in settled}
        users: list[set[int]] = [set() for _ in rows]
        for index in shared:
            for column in rows[index]:
                users[column].add(index)
        for index in shared:
            shared[index] = sum(len(users[column]) > 1 for column in rows[index])

        def urgency(index: int) -> int:
            if shared[index] <= 1:
                return 0
            return 2 if index < first else 1 if 2 * shared[index] < len(rows[index]) else 3

        queues: list[list[int]] = [[], [], [], []]
        for index in shared:
            queues[urgency(index)].append(index)
        while queue := queues[0] or queues[1] or queues[2] or queues[3]:
            if (index := queue.pop()) not in shared:
                continue
            if queue is not queues[0] and index not in settled:
                yield index, self.within(index, len(rows[index]), only_sparsest=True)
            if queue is queues[3]:  # it stays, for the others that cannot be retired
                continue
            del shared[index]
            for column in rows[index]:
                if index >= first:
                    del (others := self._kernel_rows_at[column])[index]
                    if len(others) == 1:
                        self._own_columns[next(iter(others))] += 1
                users[column].remove(index)
                if len(users[column]) == 1:
                    before = urgency(last := min(users[column]))
                    shared[last] -= 1
                    if urgency(last) != before:
                        queues[urgency(last)].append(last)

    def within(self, index: int, most: int, *, only_sparsest: bool = False) -> Found:
        """This row's vectors with at most `most` entries: all of minimal support, and maybe more.

        Any other such vector lacks an entry that the current one has. So branch on the first entry
        it lacks: cancel that with one of the unused rows, and keep those before it.
        """
        found: Found = {}
        start, rows_at = self._rows[index], self._kernel_rows_at
        # Using a row brings in the columns that it has to itself, which nothing can cancel.
        price = self._own_columns
        covered = [row for column in start if len(rows_at[column]) == 1 for row in rows_at[column]]

        def branch(vector: Vector, kept: set[int], reduced: dict[int, Vector]) -> Iterator[_State]:
            room = most - len(kept)
            able = {
                column: [
                    row for row in rows_at[column] if row not in reduced and price[row] <= room
                ]
                for column in vector
                if column not in kept
            }
            for row, entries in reduced.items():
                if entries and price[row] <= room:
                    for column in entries.keys() & able.keys():
                        able[column].append(row)
            self._budget.spend(10 + 2 * len(vector) + len(reduced))
            if _fewest_entries(able, price) > room:
                return
            kept.update([column for column, rows in able.items() if not rows])
            for column in sorted(able, key=self._height.__getitem__):
                if (room := most - len(kept)) < 0:
                    return
                if rows := [row for row in able[column] if price[row] <= room]:
                    yield self._cancel(vector, column, rows, kept, reduced)
                kept.add(column)

        for row in covered:
            price[row] -= 1
        branches: list[Iterator[_State]] = [iter([(start, set(), {index: {}})])]
        while branches:
            if (state := next(branches[-1], None)) is None:
                branches.pop()
                continue
            if len(vector := state[0]) <= most:
                if only_sparsest and len(vector) < most:
                    found, most = {}, len(vector)
                found.setdefault(frozenset(vector), vector)
            branches.append(branch(*state))
        for row in covered:
            price[row] += 1
        return found

    def _cancel(
        self, vector: Vector, column: int, able: list[int], kept: set[int], old: dict[int, Vector]
    ) -> _State:
        """Spend one of the `able` rows to clear the column, in the vector and in the others."""
        rows = {row: old.get(row) or self._rows[row] for row in able}
        spent = min(able, key=lambda row: len(rows[row]))
        pivot = dict(rows.pop(spent))
        lead = -pivot.pop(column)
        self._budget.spend(len(able) * (4 + len(vector) // 8 + len(pivot) * size(lead) // 2))

        def cleared(entries: Vector) -> Vector:
            result = dict(entries)
            add_multiple(result, result.pop(column) / lead, pivot)
            return result

        reduced: dict[int, Vector] = old | {row: cleared(entries) for row, entries in rows.items()}
        reduced[spent] = {}
        return cleared(vector), set(kept), reduced


def _fewest_entries(able: dict[int, list[int]], price: list[int]) -> int:
    """A lower bound: each entry stays, or is paid for by the price of a row that can cancel it."""
    count = 0
    charged: dict[int, int] = {}
    for rows in sorted(able.values(), key=len):
        for row in rows:
            if charged.get(row, 0) >= price[row]:
                break
        else:
            count += 1
            for row in rows:
                charged[row] = charged.get(row, 0) + 1
    return count
