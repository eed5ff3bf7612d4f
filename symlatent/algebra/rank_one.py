"""The matrices x·xᵀ of rank one in a space of symmetric matrices, found modulo a prime and lifted.

The method is De Lathauwer's (2006). A combination Σ c_s E_s has rank one when its 2×2 minors
vanish, and those are linear equations in the matrix c·cᵀ. If they leave no more freedom than the
space has dimensions, each of their solutions is C·D·Cᵀ with D diagonal, and two of them give the
columns of C as eigenvectors.

A symmetric matrix is a flat list of its entries (i, j) with i ≤ j, row by row.

>>> from symlatent.algebra.modular import primes
>>> sorted(Space([[3, 2, 4], [7, 4, 8]], 2, next(primes()), UNLIMITED).squares(bits=200))
[[1, 0], [1, 2]]
"""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement, islice
from math import isqrt
from operator import add, mul
from random import Random
from typing import TypeVar

from flint import fmpz_mat, nmod_mat

from symlatent.algebra.dense import integers, reduced, solve_modulo
from symlatent.budget import UNLIMITED, Budget
from symlatent.errors import SymlatentError
from symlatent.weights import Rational

Entry = TypeVar("Entry")


class NoSquaresError(SymlatentError):
    """No basis of squares was found. At an unlucky prime that can happen although one exists."""


class TooFewSquaresError(NoSquaresError):
    """Matrices of rank one do not span the space."""


class LooseSquaresError(NoSquaresError):
    """The minors leave too much freedom to single out a basis."""


class IrrationalSquaresError(NoSquaresError):
    """The matrices of rank one are not rational."""


def upper_places(size: int) -> Iterator[tuple[int, int]]:
    return combinations_with_replacement(range(size), 2)


def minor_count(size: int) -> int:
    """How many 2×2 minors of a symmetric matrix are linearly independent."""
    return size**2 * (size**2 - 1) // 12


def unfolded(flat: Sequence[Entry], size: int) -> list[list[Entry]]:
    matrix = [[flat[0]] * size for _ in range(size)]
    for (row, column), entry in zip(upper_places(size), flat):
        matrix[row][column] = matrix[column][row] = entry
    return matrix


class Space:
    """The span of integer symmetric matrices of side `size` that are independent modulo `prime`."""

    def __init__(
        self, basis: list[list[int]], size: int, prime: int, budget: Budget = UNLIMITED
    ) -> None:
        self._size, self._rank, self._prime, self._budget = size, len(basis), prime, budget
        self._random = Random(prime)
        self._exact = fmpz_mat(basis).transpose()
        # The equations need a basis in general position.
        self._mixed = nmod_mat(self._exact, prime) * reduced(
            self._drawn(len(basis), len(basis)), prime
        )

    def squares(self, *, bits: int) -> list[list[Rational]]:
        """One x for each dimension, sought to a precision of `bits`.

        These are candidates. If their squares do span the space, it has no others of rank one.
        """
        directions = self._directions()
        forms = self._drawn(self._size - 1 + self._rank, self._size)
        values = fmpz_mat(
            [(fmpz_mat([self._square(form)]) * self._exact).entries() for form in forms]
        )
        return [self._lift(direction, forms, values, bits) for direction in directions]

    def _drawn(self, count: int, length: int) -> list[list[int]]:
        return [[self._random.getrandbits(28) for _ in range(length)] for _ in range(count)]

    def _square(self, form: list[int]) -> list[int]:
        """The vector whose product with a flat matrix E is fᵀ·E·f."""
        self._budget.spend(self._size**2 // 8)
        entries = []
        for place, entry in enumerate(form):
            entries.append(entry * entry)
            entries += [2 * entry * other for other in form[place + 1 :]]
        return entries

    def _directions(self) -> list[list[int]]:
        """Each x modulo the prime."""
        size, prime = self._size, self._prime
        if self._rank == size:
            # Then the matrices are themselves M·D·Mᵀ for a square M.
            first, second = (self._member(weights) for weights in self._drawn(2, size))
            return self._eigenvectors(first, second)
        directions = []
        for weights in self._eigenvectors(*self._two_solutions()):
            member = self._member(weights)
            if reduced(member, prime).rank() != 1:
                raise TooFewSquaresError
            directions.append(next(row for row in member if any(row)))
        return directions

    def _member(self, weights: list[int]) -> list[list[int]]:
        flat = self._mixed * reduced([[weight] for weight in weights], self._prime)
        return unfolded([int(entry) for entry in flat.entries()], self._size)

    def _minors(self) -> Iterator[list[int]]:
        """Endless random equations (fᵀEf)(gᵀEg) = (fᵀEg)² on c·cᵀ, its first row coming last."""
        rank, prime = self._rank, self._prime
        while True:
            left, right = self._drawn(2, self._size)
            squares = [self._square(form) for form in (left, right, list(map(add, left, right)))]
            a, b, both = integers(reduced(squares, prime) * self._mixed)
            g = [(total - x - y) * (prime + 1) // 2 % prime for total, x, y in zip(both, a, b)]
            self._budget.spend(rank * rank // 4)
            row = []
            for s in (*range(1, rank), 0):
                x, y, z = a[s], b[s], g[s]
                row.append(x * y - z * z)
                row += [x * b[t] + y * a[t] - 2 * z * g[t] for t in range(s + 1, rank)]
            yield row

    def _two_solutions(self) -> list[list[list[int]]]:
        """Two random symmetric matrices that satisfy the minors' equations."""
        rank, prime = self._rank, self._prime
        unknowns = rank * (rank - 1) // 2
        if unknowns > minor_count(self._size):
            raise LooseSquaresError
        first_rows = self._drawn(2, rank)
        minors = self._minors()
        rows = (
            row[:unknowns] + [-sum(map(mul, row[unknowns:], first)) for first in first_rows]
            for row in minors
        )
        solved = solve_modulo(rows, size=unknowns, prime=prime, budget=self._budget)
        if solved is None:
            raise LooseSquaresError
        solutions = []
        for first, rest, spare in zip(first_rows, zip(*solved), islice(minors, 2)):
            if sum(map(mul, spare, [*rest, *first])) % prime:
                raise TooFewSquaresError
            solutions.append(unfolded([*first, *rest], rank))
        return solutions

    def _eigenvectors(self, first: list[list[int]], second: list[list[int]]) -> list[list[int]]:
        """The columns of C, given C·D·Cᵀ for two diagonal matrices D."""
        side, prime = len(first), self._prime
        top, bottom = reduced(first, prime), reduced(second, prime)
        if bottom.rank() < side:
            raise LooseSquaresError
        quotient = top * bottom.inv()
        if side == self._size == self._rank:
            other = reduced(self._member(self._drawn(1, side)[0]), prime) * bottom.inv()
            if quotient * other != other * quotient:
                raise TooFewSquaresError
        roots = quotient.charpoly().roots()
        if any(multiplicity > 1 for _, multiplicity in roots):
            raise LooseSquaresError
        if len(roots) < side:
            raise IrrationalSquaresError
        vectors = []
        for root, _ in roots:
            self._budget.spend(side**3 // 500)
            vector = bottom * (top - bottom * root).nullspace()[0]
            vectors.append([int(vector[place, 0]) for place in range(side)])
        return vectors

    def _lift(
        self, direction: list[int], forms: list[list[int]], values: fmpz_mat, bits: int
    ) -> list[Rational]:
        """Hensel lifting of (f·x)² = Σ c_s fᵀE_s f over the forms f, with x's first entry at 1."""
        size, prime = self._size, self._prime
        lead = next(place for place, entry in enumerate(direction) if entry)
        scale = pow(direction[lead], -1, prime)
        start = [entry * scale % prime for entry in direction]
        jacobian = []
        for form, row in zip(forms, integers(nmod_mat(values, prime))):
            slope = -2 * sum(map(mul, form, start)) % prime
            jacobian.append([slope * entry for entry in form[:lead] + form[lead + 1 :]] + row)
        try:
            inverse = reduced(jacobian, prime).inv()
        except ZeroDivisionError:
            raise LooseSquaresError from None
        form_matrix = fmpz_mat(forms)
        vector, fitted = fmpz_mat(size, 1, start), fmpz_mat(len(forms), 1)
        modulus, next_try = 1, 100
        while True:
            self._budget.spend(len(forms) ** 2)
            errors = [
                (image * image - value) // modulus
                for image, value in zip((form_matrix * vector).entries(), fitted.entries())
            ]
            step = inverse * nmod_mat(fmpz_mat(len(forms), 1, errors), prime)
            digits = [int(entry) for entry in step.entries()]
            vector += fmpz_mat(size, 1, [*digits[:lead], 0, *digits[lead : size - 1]]) * modulus
            fitted += values * fmpz_mat(self._rank, 1, digits[size - 1 :]) * modulus
            modulus *= prime
            if modulus.bit_length() >= next_try:
                if found := _fractions([int(entry) for entry in vector.entries()], modulus):
                    return found
                if next_try >= bits:
                    raise IrrationalSquaresError
                next_try = next_try * 3 // 2


def _fractions(residues: list[int], modulus: int) -> list[Rational] | None:
    """The fractions with these residues, if all are too small for that to be chance."""
    bound = isqrt(modulus) >> 24
    fractions, common = [], 1
    for residue in residues:
        earlier, top, before, bottom = modulus, residue * common % modulus, 0, 1
        while top > bound:
            times, rest = divmod(earlier, top)
            earlier, top, before, bottom = top, rest, bottom, before - times * bottom
        common *= bottom
        if abs(common) > bound:
            return None
        fractions.append(Rational(top, common))
    return fractions
