"""Latents that no data can show: their mixing column is zero, or a multiple of another's.

The noise of such a latent vanishes, or merges with the other variable's.
"""

from random import Random
from typing import NamedTuple

from symlatent.algebra.modular import reductions
from symlatent.algebra.paths import mix
from symlatent.algebra.projections import directions, projection
from symlatent.algebra.sparse import scaled
from symlatent.budget import Budget
from symlatent.model import Model
from symlatent.valuation import valued
from symlatent.weights import ONE, ZERO, Weight


class Invisible(NamedTuple):
    """The latent's column is `factor` times that of `twin`; it is zero if there is no twin."""

    latent: int
    twin: int | None
    factor: Weight


def find_invisible(model: Model, budget: Budget) -> Invisible | None:
    """The invisible latent nearest to the sinks, at generic values of any symbols.

    Two random projections of each column, modulo a prime, tell most columns apart for certain in
    linear time. A pair that they cannot tell apart is compared exactly.
    """
    dag, order, random = model.dag, model.dag.sinks_first, Random(0)
    images = reductions(model)
    while True:
        weights, prime = next(images)
        budget.spend(5 * (len(dag) + model.edge_count))
        rows = [projection(dag, weights, prime, random) for _ in range(2)]
        first, second = ([row[variable] for variable in order] for row in rows)
        pairs = [
            (places[0], None) if ratio < 0 else (places[1], order[places[0]])
            for ratio, places in directions(first, second, prime).items()
            if ratio < 0 or len(places) > 1
        ]
        if not pairs:
            return None
        upper, lower = min(pairs, key=lambda pair: pair[0])
        if invisible := _confirmed(model, order[upper], lower, budget):
            return invisible


def _confirmed(model: Model, upper: int, lower: int | None, budget: Budget) -> Invisible | None:
    """Of two proportional columns the upper is a latent's: an observed one has a row to itself."""
    dag, weights = model.dag, valued(model)
    column = mix(dag, weights, {upper: ONE}, budget)
    if not column:
        return Invisible(upper, None, ZERO)
    if lower is None:
        return None
    other = mix(dag, weights, {lower: ONE}, budget)
    row = next(iter(column))
    if row not in other:
        return None
    factor = column[row] / other[row]
    return Invisible(upper, lower, factor) if scaled(other, factor) == column else None
