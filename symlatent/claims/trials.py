"""The weights that a claim is tried on. They depend on the shape alone, so every run agrees."""

from collections.abc import Iterator
from enum import StrEnum
from functools import cache, cached_property
from random import Random
from typing import Any

from symlatent.algebra.roots import common_root, factors_of, nonzero_integers
from symlatent.budget import UNLIMITED, Budget, OutOfStepsError
from symlatent.claims.points import Point
from symlatent.claims.shapes import Shape
from symlatent.graph.canonical import Rows
from symlatent.graph.subsets import mask_of
from symlatent.weights import Weight, share_symbols, symbol

_TRIES = 20
_BOUND_ON_THE_LOCUS = 20
_MOST_FACTORS = 20
_MOST_EDGES_FOR_ALL_MINORS = 15
_SAMPLED_COLUMNS = 4
_CROSSINGS = (2, 2, 2, 2, 3, 3)


class Weights(StrEnum):
    NONE = "none"
    """The claim is about the graph alone."""
    SYMBOLIC = "symbolic"
    """A symbol of its own on every edge."""
    FAITHFUL = "faithful"
    """One integer point whose every rank has been found equal to its minimal bottleneck."""
    UNFAITHFUL = "unfaithful"
    """Rational points at which a minor that the graph allows is zero."""


class Trials:
    """The points of one shape, each made when first needed.

    Unfaithful points lie on each irreducible factor of the symbolic minors. When `searching`, they
    lie on a sample of the factors, and also where two or three of them vanish together.
    """

    def __init__(
        self, children: Rows, *, searching: bool = False, budget: Budget = UNLIMITED
    ) -> None:
        self.shape = Shape(children)
        self.budget = budget
        self.free = Point(self.shape, _symbols(len(self.shape.edges)), budget)
        self._searching = searching

    @cached_property
    def faithful(self) -> Point:
        random = self._random()
        for _ in range(_TRIES):
            point = self._drawn(random, 2 + len(self.shape.edges) ** 3)
            if not point.unfaithful_targets:
                return point
        raise OutOfStepsError("no faithful weights were found")

    @cached_property
    def on_the_locus(self) -> list[Point]:
        random, factors = self._random(), self._factors
        wanted = [[factor] for factor in factors]
        if self._searching and len(factors) > 1:
            wanted = random.sample(wanted, min(len(factors), _MOST_FACTORS))
            wanted += [random.sample(factors, min(len(factors), count)) for count in _CROSSINGS]
        solved = [self._solved(together, random, _BOUND_ON_THE_LOCUS) for together in wanted]
        # With weights of 1 and -1, many minors cancel at once.
        signs = [self._drawn(random, 1)] if len(factors) > 1 else []
        return [point for point in solved if point] + signs

    def simple_points(self, count: int) -> Iterator[Point]:
        """Points with weights that read well, on the locus and off it."""
        random = self._random()
        for number in range(count):
            bound = 1 + 3 * number // count
            if not (together := min(number % 4, len(self._factors))):
                yield self._drawn(random, bound)
            elif point := self._solved(random.sample(self._factors, together), random, bound):
                yield point

    @cached_property
    def _factors(self) -> list[Any]:
        among = -1
        if self._searching and len(self.shape.edges) > _MOST_EDGES_FOR_ALL_MINORS:
            among = mask_of(self._random().sample(self.shape.variables, _SAMPLED_COLUMNS))
        minors = (minor for each in self.free.minors(among=among) for minor in each.values())
        return factors_of(minors, self.budget)

    def _random(self) -> Random:
        return Random(str(self.shape.children))

    def _drawn(self, random: Random, bound: int) -> Point:
        weights = nonzero_integers(len(self.shape.edges), random, bound=bound)
        return Point(self.shape, weights, self.budget)

    def _solved(self, factors: list[Any], random: Random, bound: int) -> Point | None:
        for _ in range(_TRIES if len(factors) == 1 else 3):
            self.budget.spend()
            if weights := common_root(factors, random, bound=bound):
                return Point(self.shape, weights, self.budget)
        return None


@cache
def _symbols(count: int) -> list[Weight]:
    return share_symbols([symbol(f"w{number:02}") for number in range(count)])
