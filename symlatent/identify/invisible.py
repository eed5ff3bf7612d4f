"""Latents that no data can show: their mixing column is zero, or a multiple of another's.

The noise of such a latent vanishes, or merges with the other variable's.
"""

from random import Random
from typing import NamedTuple

from symlatent.algebra.modular import reductions
from symlatent.algebra.paths import mix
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
    dag, random = model.dag, Random(0)
    images = reductions(model)
    while True:
        weights, prime = next(images)
        first, second = [0] * len(dag), [0] * len(dag)
        for variable in dag.sinks_first:
            a = b = 0
            if dag.is_observed[variable]:
                a, b = random.getrandbits(60), random.getrandbits(60)
            for child, weight in weights[variable].items():
                a += weight * first[child]
                b += weight * second[child]
            first[variable], second[variable] = a % prime, b % prime
        budget.spend(5 * (len(dag) + model.edge_count))
        suspects = _first_suspects(dag.sinks_first, first, second, prime)
        if suspects is None:
            return None
        if invisible := _confirmed(model, *suspects, budget):
            return invisible


def _first_suspects(
    order: list[int], first: list[int], second: list[int], prime: int
) -> tuple[int, int | None] | None:
    # The ratios second / first all get one denominator, the product of every non-zero `first`.
    after = [1]
    for variable in reversed(order):
        after.append(after[-1] * (first[variable] or 1) % prime)
    after.pop()
    before = 1
    owners: dict[int, int] = {}
    for variable in order:
        if not first[variable]:
            return variable, None
        ratio = second[variable] * before * after.pop() % prime
        if owners.setdefault(ratio, variable) != variable:
            return variable, owners[ratio]
        before = before * first[variable] % prime
    return None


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
