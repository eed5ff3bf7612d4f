"""A directed acyclic graph on the variables 0, 1, ..., each marked observed or latent.

>>> Dag([(), (), (0, 1)], [True, True, False]).sinks_first
[0, 1, 2]
"""

from collections.abc import Iterable, Sequence
from functools import cached_property


class Dag:
    """The structure of a model, without names or weights. Treat it as read-only."""

    def __init__(self, children: Sequence[Sequence[int]], is_observed: Sequence[bool]) -> None:
        self.children = children
        self.is_observed = is_observed

    def __len__(self) -> int:
        return len(self.children)

    @cached_property
    def latents(self) -> list[int]:
        return [variable for variable, seen in enumerate(self.is_observed) if not seen]

    @cached_property
    def parents(self) -> list[list[int]]:
        parents: list[list[int]] = [[] for _ in self.children]
        for variable, children in enumerate(self.children):
            for child in children:
                parents[child].append(variable)
        return parents

    @cached_property
    def sinks_first(self) -> list[int]:
        """Each variable after all its children. Cycles and their ancestors are left out."""
        waiting = [len(children) for children in self.children]
        order = [variable for variable, count in enumerate(waiting) if not count]
        parents = self.parents
        for variable in order:
            for parent in parents[variable]:
                waiting[parent] -= 1
                if not waiting[parent]:
                    order.append(parent)
        return order

    @cached_property
    def height(self) -> list[int]:
        """Each variable's place in `sinks_first`, so a parent is higher than its children."""
        height = [0] * len(self)
        for place, variable in enumerate(self.sinks_first):
            height[variable] = place
        return height

    @staticmethod
    def reachable(starts: Iterable[int], along: Sequence[Sequence[int]]) -> set[int]:
        """The starts with their descendants (along `children`) or ancestors (along `parents`)."""
        reached = set(starts)
        queue = list(reached)
        for variable in queue:
            for other in along[variable]:
                if other not in reached:
                    reached.add(other)
                    queue.append(other)
        return reached

    def find_cycle(self) -> list[int] | None:
        if len(self.sinks_first) == len(self):
            return None
        stuck = set(range(len(self))).difference(self.sinks_first)
        walk: dict[int, int] = {}
        variable = min(stuck)
        while variable not in walk:
            walk[variable] = len(walk)
            variable = next(child for child in self.children[variable] if child in stuck)
        return list(walk)[walk[variable] :]
