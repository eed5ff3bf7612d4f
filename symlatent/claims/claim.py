"""A claim is a hypothesis, a conclusion and the kinds of weights that it is tried on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from symlatent.budget import OutOfStepsError
from symlatent.claims.cases import Case, Graph, Property
from symlatent.claims.definitions import bottleneck, non_redundancy
from symlatent.claims.trials import Weights
from symlatent.errors import InputError, excerpt
from symlatent.model import Model


class Trial(NamedTuple):
    """A case that meets the hypothesis, and whether it meets the conclusion."""

    weights: Weights
    case: Case | None
    """None if no weights of this kind could be made."""
    holds: bool | None


@dataclass(frozen=True, kw_only=True)
class Claim:
    name: str
    statement: str
    if_graph: tuple[Property, ...] = ()
    if_weights: tuple[Property, ...] = ()
    then: tuple[Property, ...]
    weights: tuple[Weights, ...] = (Weights.NONE,)
    symbolic_up_to: int | None = None
    """The most variables at which symbolic weights are tried, if they are too slow beyond."""
    refuted_by: Model | None = None
    """A counterexample with the fewest variables, if the claim is recorded as false."""
    source: str = ""
    """For a user's conjecture, what tells it from an edited one."""

    @property
    def needs_both_conditions(self) -> bool:
        return bottleneck in self.if_graph and non_redundancy in self.if_graph

    def without(self, name: str) -> Claim:
        """The claim with one part of its hypothesis dropped, such as "bottleneck"."""
        names = names_of(self.if_graph + self.if_weights)
        if name not in names:
            has = f"its hypothesis is {', '.join(names)}" if names else "it has no hypothesis"
            raise InputError(f"{self.name} does not assume {excerpt(name)}; {has}")
        if_weights = tuple(part for part in self.if_weights if part.__name__ != name)
        more = [Weights.UNFAITHFUL] if if_weights != self.if_weights else []
        return replace(
            self,
            name=f"{self.name}-without-{name.replace('_', '-')}",
            statement=f"{self.statement} Here {name} is not assumed.",
            if_graph=tuple(part for part in self.if_graph if part.__name__ != name),
            if_weights=if_weights,
            weights=tuple(dict.fromkeys([*self.weights, *more])),
        )

    def trials(self, graph: Graph) -> Iterator[Trial]:
        if not all(map(graph.free.has, self.if_graph)):
            return
        size = graph.free.shape.size
        for kind in self.weights:
            if kind is Weights.SYMBOLIC and size > (self.symbolic_up_to or size):
                continue
            try:
                for case in graph.cases(kind):
                    if all(map(case.has, self.if_weights)):
                        yield Trial(kind, case, self._concludes(case))
            except OutOfStepsError:
                yield Trial(kind, None, None)

    def broken_by(self, case: Case) -> str | None:
        """The part of the conclusion that fails, if this case is a counterexample."""
        if all(map(case.has, self.if_graph + self.if_weights)):
            return next((part.__name__ for part in self.then if case.has(part) is False), None)
        return None

    def is_refuted_by(self, model: Model) -> bool:
        """Whether a model, with numbers or with free weights, is a counterexample."""
        return self.broken_by(Case.of(model)) is not None

    def _concludes(self, case: Case) -> bool | None:
        result: bool | None = True
        for part in self.then:
            if (holds := case.has(part)) is False:
                return False
            result = result and holds
        return result


def names_of(parts: tuple[Property, ...]) -> tuple[str, ...]:
    return tuple(part.__name__ for part in parts)
