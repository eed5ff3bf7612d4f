"""Some acyclic model for any matrix that has one: the lemmas' model, wherever they apply."""

from collections.abc import Sequence

from symlatent.algebra.sparse import Vector
from symlatent.budget import Budget
from symlatent.errors import InputError
from symlatent.identify.assembly import Placement
from symlatent.identify.lemmas import alike_sinks_first
from symlatent.results import counted, listing
from symlatent.weights import ONE, Weight


def require_acyclic_model(observed: Sequence[str], columns: Sequence[Vector]) -> None:
    """One exists exactly when the rows can be taken in turn, each as a column's only new one."""
    reached = {row for _, row in alike_sinks_first(columns)}
    if not (stuck := [name for row, name in enumerate(observed) if row not in reached]):
        return
    used = set().union(*columns)
    if len(columns) < len(observed):
        cause = (
            f"it has {counted(len(columns), 'column')} for "
            f"{counted(len(observed), 'observed variable')}, and each needs a column of its own"
        )
    elif unused := [name for row, name in enumerate(observed) if row not in used]:
        cause = f"it has only zeros for {listing(unused)}, and every variable has noise of its own"
    else:
        cause = (
            f"no column is non-zero in exactly one of the rows {listing(stuck)}, "
            "so none of these variables can be causally last among them"
        )
    raise InputError(f"no acyclic model generates this matrix: {cause}")


def invisible_placements(columns: Sequence[Vector], budget: Budget) -> list[Placement]:
    """A latent for each zero column, and for each multiple of an earlier column.

    These cost no edge and one edge. No model does better, and they are no use as children, so
    adding them to a sparsest model of the other columns gives a sparsest model of all.
    """
    found = []
    for group, _ in alike_sinks_first(columns):
        lead = min(columns[group[0]], default=None)
        if lead is None:
            found += [Placement(column, None, {}, True) for column in group]
        elif len(group) > 1:
            first: dict[frozenset[tuple[int, Weight]], int] = {}
            for column in group:
                budget.spend(len(columns[column]))
                inverse = ONE / columns[column][lead]
                direction = frozenset((row, x * inverse) for row, x in columns[column].items())
                if (twin := first.setdefault(direction, column)) != column:
                    factor = columns[column][lead] / columns[twin][lead]
                    found.append(Placement(column, None, {twin: factor}, True))
    return found
