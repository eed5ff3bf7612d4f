"""The irreducible polynomials that divide the maximal minors of a matrix of weights."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce

from symlatent.algebra.exterior import Elimination
from symlatent.algebra.pendant import Core
from symlatent.algebra.sparse import scaled
from symlatent.budget import Budget, OutOfStepsError
from symlatent.weights import ONE, ZERO, Rational, Symbolic, Weight, size
from symlatent.weights.field import aligned, quotient

# flint cannot be interrupted while it factors.
_MAX_FACTORED_TERMS = 50_000


def minor_factors(
    rows: Sequence[Mapping[int, Weight]], budget: Budget, *, costly: Iterable[int]
) -> dict[Weight, set[int]]:
    """Each factor, with the columns of a minor that it divides and that has fewest `costly` ones.

    Factors of the entries themselves are left out. Zero stands for minors that have terms and yet
    vanish identically.
    """

    def normalise(values: list[Weight]) -> tuple[tuple[Weight, ...], Weight | None]:
        budget.spend(sum(map(size, values)))
        if not (non_zero := [value for value in values if value]):
            return tuple(values), None
        if len(non_zero) == 1:
            common = divisor = non_zero[0]
        else:
            common = reduce(_gcd, non_zero)
            divisor = common * (_lead(non_zero[0]) / _lead(common))
        if divisor != ONE:
            values = [ONE if value is divisor else value / divisor for value in values]
        return tuple(values), common if isinstance(common, Symbolic) else None

    core = Core(rows, costly=costly)
    elimination = Elimination(normalise, budget, costly=core.costly, keep_history=True)
    finals = elimination.minors([_polynomial_row(row) for row in core.rows], ONE)
    known: dict[Weight, list[Weight]] = {}
    best: dict[Weight, tuple[int, Callable[[], set[int]]]] = {}
    for content, cost, columns in elimination.factors_taken_out(finals[True]):
        if content not in known:
            budget.spend(size(content))
            known[content] = irreducible_factors(content)
        for factor in known[content]:
            if factor not in best or cost < best[factor][0]:
                best[factor] = cost, columns
    for entry in {entry for row in rows for entry in row.values() if isinstance(entry, Symbolic)}:
        for factor in irreducible_factors(entry) + irreducible_factors(ONE / entry):
            best.pop(factor, None)
    found = {}
    for factor, (_, columns) in best.items():
        budget.spend(len(rows))
        found[factor] = core.completed(columns())
    return found | ({ZERO: core.completed(finals[False].columns())} if False in finals else {})


def irreducible_factors(weight: Weight) -> list[Weight]:
    """Those of the numerator, each with whole coefficients and a positive leading one."""
    if not isinstance(weight, Symbolic):
        return []
    if len(weight.numerator) > _MAX_FACTORED_TERMS:
        raise OutOfStepsError("the polynomials grew too large to factor")
    return [quotient(weight.symbols, factor) for factor, _ in weight.numerator.factor()[1]]


def term_sizes(polynomial: Symbolic) -> Weight:
    """The polynomial with every coefficient made positive."""
    top = polynomial.numerator
    positive = {powers: abs(value) for powers, value in top.terms()}
    return quotient(polynomial.symbols, top.context().from_dict(positive))


def _polynomial_row(row: Mapping[int, Weight]) -> Mapping[int, Weight]:
    for column in row:
        if isinstance(entry := row[column], Symbolic) and not entry.denominator.is_one():
            row = scaled(row, quotient(entry.symbols, entry.denominator))
    return row


def _gcd(left: Weight, right: Weight) -> Weight:
    if not isinstance(left, Symbolic) or not isinstance(right, Symbolic):
        return ONE
    left, right = aligned(left, right)
    return quotient(left.symbols, left.numerator.gcd(right.numerator))


def _lead(polynomial: Weight) -> Rational:
    if isinstance(polynomial, Symbolic):
        return polynomial.numerator.leading_coefficient()
    return polynomial
