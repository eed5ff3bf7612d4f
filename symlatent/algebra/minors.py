"""Every square minor of a small matrix, each by Laplace expansion from the smaller ones.

>>> from symlatent.weights import ONE
>>> sorted(nonzero_minors([{0: ONE, 1: ONE}, {0: ONE, 1: ONE}]))
[(0, 0), (1, 1), (1, 2), (2, 1), (2, 2)]
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from symlatent.weights import Symbolic, Weight


def nonzero_minors(columns: Sequence[Mapping[int, Weight]]) -> Iterator[tuple[int, int]]:
    """The columns and rows, as bit masks, of each minor that is not identically zero."""
    entries = [[(1 << row, entry) for row, entry in column.items()] for column in _bare(columns)]
    stack: list[tuple[int, dict[int, Any]]] = [(0, {0: 1})]
    while stack:
        chosen, minors = stack.pop()
        for rows in minors:
            yield chosen, rows
        for index in range(chosen.bit_length(), len(columns)):
            larger: dict[int, Any] = {}
            for bit, entry in entries[index]:
                for rows, minor in minors.items():
                    if not rows & bit:
                        term = minor * entry
                        if (rows & (bit - 1)).bit_count() & 1:
                            term = -term
                        key = rows | bit
                        larger[key] = larger[key] + term if key in larger else term
            if larger := {rows: minor for rows, minor in larger.items() if minor}:
                stack.append((chosen | 1 << index, larger))


def _bare(columns: Sequence[Mapping[int, Weight]]) -> Sequence[Mapping[int, Any]]:
    """Polynomials of one ring go without their wrapper, which costs more than they do."""
    symbolic = [entry for c in columns for entry in c.values() if isinstance(entry, Symbolic)]
    if any(e.symbols != symbolic[0].symbols or not e.denominator.is_one() for e in symbolic):
        return columns
    return [
        {row: e.numerator if isinstance(e, Symbolic) else e for row, e in column.items()}
        for column in columns
    ]
