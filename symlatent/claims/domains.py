"""Theorem 1: when variances that change across domains determine the mixing columns.

With S of full column rank, the covariances span the same space W as the matrices m_v·m_vᵀ, and so
do those of any rival. So the columns are determined if W has no other member of rank one.
"""

from itertools import combinations
from operator import mul

from symlatent.algebra.rank import exact_rank
from symlatent.algebra.roots import without_denominators
from symlatent.claims.cases import Case
from symlatent.graph.subsets import by_size, mask_of, members
from symlatent.weights import Rational


def few_variables(case: Case) -> bool:
    """p <= 2|X| - 2."""
    return case.shape.size <= 2 * case.observed.bit_count() - 2


def general_position(case: Case) -> bool:
    """Every |X| columns of M_X are independent."""
    chosen = by_size(case.shape.size)[case.observed.bit_count()]
    return not chosen & ~case.point.independent(case.observed)


def columns_determined(case: Case) -> bool | None:
    """Every model with the same covariances has the same columns, up to order and scale."""
    if _compound_is_independent(case):
        return True
    return False if _has_three_in_a_plane(case) else None


def _compound_is_independent(case: Case) -> bool:
    """Whether the squares of the vectors m_u ∧ m_v are independent, by their Gram matrix.

    The 2×2 minors of Σ c_v m_v·m_vᵀ combine those squares with the coefficients c_u·c_v. So at rank
    one, all c_v but one are zero.
    """
    rows = members(case.observed)
    columns = [
        [each.get(row, 0) for row in rows] for each in without_denominators(case.point.columns)
    ]
    dot = [[sum(map(mul, left, right)) for right in columns] for left in columns]
    pairs = list(combinations(case.shape.variables, 2))
    gram = [[dot[u][x] * dot[v][y] - dot[u][y] * dot[v][x] for x, y in pairs] for u, v in pairs]
    squared = [{place: Rational(x * x) for place, x in enumerate(row) if x} for row in gram]
    return exact_rank(squared, case.point.budget) == len(pairs)


def _has_three_in_a_plane(case: Case) -> bool:
    """Their squares span every square of the plane, so one of the three can be turned slightly."""
    independent = case.point.independent(case.observed)
    return any(
        not independent >> mask_of(three) & 1
        and all(independent >> mask_of(two) & 1 for two in combinations(three, 2))
        for three in combinations(case.shape.variables, 3)
    )
