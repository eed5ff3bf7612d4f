"""Cutting the trees off a sparse matrix before its maximal minors are examined.

A row that has a column to itself and shares at most one can always be matched without the other
rows, and then only multiplies their minor by one of its entries. So it cannot make a minor vanish.

>>> core = Core([{0: 5, 1: 7}, {1: 2, 2: 3}], costly={2})
>>> core.rows, sorted(core.completed(set()))
([], [0, 1])
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any


class Core:
    """The `rows` that remain, each with at most one column to itself.

    `costly` are the columns whose choice forces one of the originally costly ones to be chosen.
    """

    def __init__(self, rows: Sequence[Mapping[int, Any]], *, costly: Iterable[int] = ()) -> None:
        self.costly = set(costly)
        # With one user left, the sum of a column's users names it.
        users: dict[int, int] = {}
        total: dict[int, int] = {}
        for index, row in enumerate(rows):
            for column in row:
                users[column] = users.get(column, 0) + 1
                total[column] = total.get(column, 0) + index
        shared = [sum([users[column] > 1 for column in row]) for row in rows]
        queue = [index for index, count in enumerate(shared) if count <= 1]
        remaining = dict(enumerate(rows))
        self._preferences: list[tuple[int, int]] = []
        for index in queue:
            if index not in remaining or len(row := rows[index]) == shared[index]:
                continue
            del remaining[index]
            first = own = self._cheapest([column for column in row if users[column] == 1])
            for column in row:
                if users[column] > 1:
                    if own in self.costly and column not in self.costly:
                        self.costly.add(first := column)
                    users[column] -= 1
                    total[column] -= index
                    if users[column] == 1:
                        shared[last := total[column]] -= 1
                        if shared[last] <= 1:
                            queue.append(last)
            self._preferences.append((first, own))
        self.rows = []
        for row in remaining.values():
            own = self._cheapest([column for column in row if users[column] == 1] or [-1])
            self.rows.append({c: entry for c, entry in row.items() if users[c] > 1 or c == own})

    def _cheapest(self, columns: list[int]) -> int:
        return min(columns, key=self.costly.__contains__)

    def completed(self, columns: set[int]) -> set[int]:
        """Add to a choice of the core's columns the cheapest choice for every other row."""
        for first, second in reversed(self._preferences):
            columns.add(second if first in columns else first)
        return columns
