"""Definition (6) by exhaustive search from the mixing matrix, using neither graphical condition.

Any acyclic model that generates M_X orders its columns sinks first. Each next column then has no
row that is zero in all earlier ones, and is a latent, or has one, and is that observed variable.
Its children are earlier columns that span it on their rows. In a sparsest model they are as few as
can be, so they are independent, and fix the weights up to the scales of the latents.
"""

from collections.abc import Iterator
from itertools import chain, permutations, product

from symlatent.claims.cases import Case
from symlatent.graph.subsets import mask_of, members

Reading = tuple[tuple[int, int], ...]
"""A model that generates M_X: for each column, its own row (0 for a latent) and its children."""

_IMPOSSIBLE = 1 << 30


def identified(case: Case) -> bool:
    """Definition (6): F is the only sparsest model with its mixing matrix, up to trivialities."""
    own = tuple((case.observed & 1 << v, children) for v, children in enumerate(case.children))
    # Most failures show in one variable's children, which spares the whole search.
    readings = chain(_with_other_children(case, own), _sparsest(case))
    return all(reading == own or _renames(case, reading, own) for reading in readings)


def has_sparser_rival(case: Case) -> bool:
    """Some model with the same mixing matrix has strictly fewer edges."""
    return _Search(case).fewest_edges(0, 0) < len(case.shape.edges)


def _with_other_children(case: Case, own: Reading) -> Iterator[Reading]:
    for variable, ancestors in enumerate(case.shape.ancestors):
        if case.children[variable]:
            earlier = case.shape.everything ^ ancestors
            row = own[variable][0]
            for each in case.sparsest_sets(variable, among=earlier, rows=earlier & case.observed):
                if each != case.children[variable]:
                    yield *own[:variable], (row, each), *own[variable + 1 :]


def _sparsest(case: Case) -> Iterator[Reading]:
    """Every sparsest model, by following each step that keeps the fewest edges within reach."""
    search = _Search(case)
    stack = [(0, 0, ((0, 0),) * case.shape.size)]
    seen = set(stack)
    while stack:
        placed, rows, reading = stack.pop()
        if placed == case.shape.everything:
            yield reading
        fewest = search.fewest_edges(placed, rows)
        for total, variable, row, child_sets in search.steps[placed]:
            if total == fewest:
                for children in child_sets:
                    longer = (*reading[:variable], (row, children), *reading[variable + 1 :])
                    if (state := (placed | 1 << variable, rows | row, longer)) not in seen:
                        seen.add(state)
                        stack.append(state)


class _Search:
    """A dynamic programme over the sets of columns that are placed."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._supports = [case.support(variable) for variable in case.shape.variables]
        self._fewest = {case.shape.everything: 0}
        self.steps: dict[int, list[tuple[int, int, int, tuple[int, ...]]]] = {
            case.shape.everything: []
        }
        """Each column that may come next: the edges from there on, it, its row, its child sets."""

    def fewest_edges(self, placed: int, rows: int) -> int:
        """How many edges the other columns need. `rows` are those that the placed ones reach."""
        if placed not in self._fewest:
            steps = self.steps[placed] = []
            for variable in members(self._case.shape.everything ^ placed):
                row = self._supports[variable] & ~rows
                if row.bit_count() <= 1:
                    child_sets = self._case.sparsest_sets(variable, among=placed, rows=rows)
                    later = self.fewest_edges(placed | 1 << variable, rows | row)
                    steps.append((child_sets[0].bit_count() + later, variable, row, child_sets))
            self._fewest[placed] = min(steps)[0] if steps else _IMPOSSIBLE
        return self._fewest[placed]


def _renames(case: Case, reading: Reading, own: Reading) -> bool:
    """Whether two readings are one model. Only proportional columns can trade places in that."""
    if _outline(reading) != _outline(own):
        return False
    independent = case.point.independent(case.observed)
    visible = [variable for variable in case.shape.variables if case.support(variable)]
    classes = {
        tuple(u for u in visible if u == v or not independent >> (1 << u | 1 << v) & 1)
        for v in visible
    }
    for images in product(*map(permutations, classes)):
        image = dict(enumerate(case.shape.variables)) | dict(zip(chain(*classes), chain(*images)))
        if all(
            own[image[variable]] == (row, mask_of(image[child] for child in members(children)))
            for variable, (row, children) in enumerate(reading)
        ):
            return True
    return False


def _outline(reading: Reading) -> list[tuple[int, int]]:
    return sorted([(row, children.bit_count()) for row, children in reading])
