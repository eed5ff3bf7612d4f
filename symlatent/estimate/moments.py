"""From columns of data to each domain's sample covariance, refusing what cannot be fitted."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from symlatent.errors import InputError, excerpt, suggestion
from symlatent.estimate.stacks import Floats, Integers
from symlatent.results import counted, listing

_MISSING = ("None", "nan", "<NA>", "NaT")
_COLLINEAR = 1e-10
"""A column is collinear with others if they leave less than this share of its variance."""


class Moments(NamedTuple):
    """Column i in domain t is centred and divided by `units[i] * levels[t]`.

    Neither factor changes which model fits best, and without them the numbers are all near 1.
    """

    names: tuple[str, ...]
    domains: tuple[str, ...]
    sizes: Floats
    roots: Floats
    """By variable, column and domain: the Cholesky factor of the covariance, of determinant 1."""
    units: Floats
    levels: Floats

    @property
    def saturated(self) -> float:
        """-2 log likelihood when each domain has its own sample covariance."""
        count = len(self.names)
        volumes = 2 * (np.log(self.units).sum() + count * np.log(self.levels))
        return float(self.sizes @ (count * (1 + np.log(2 * np.pi)) + volumes))

    @property
    def inflation(self) -> float:
        """How far small samples raise a deviance above its degrees of freedom, as a factor."""
        ranks, sizes = np.arange(1, len(self.names) + 1), self.sizes[:, None]
        return float(np.mean(-sizes * np.log1p(-ranks / sizes)) / ranks.mean())

    @property
    def is_heterogeneous(self) -> bool:
        """Whether the covariances differ by more than chance and a common factor in each domain.

        The deviance of proportional covariances must pass its mean by log N standard deviations.
        That is strict, since changes that a test only just detects are too small to show a latent.
        """
        count, further = len(self.names), len(self.sizes) - 1
        covariances = np.einsum("ikt,jkt->tij", self.roots, self.roots)
        factors = np.ones(len(self.sizes))
        for _ in range(20):
            common = np.average(covariances / factors[:, None, None], axis=0, weights=self.sizes)
            factors = np.einsum("ij,tij->t", np.linalg.inv(common), covariances) / count
        deviance = self.sizes @ (np.linalg.slogdet(common)[1] + count * np.log(factors))
        freedom = further * (count * (count + 1) / 2 - 1)
        chance = freedom + np.sqrt(2 * freedom) * np.log(self.sizes.sum())
        return further > 0 and bool(deviance > self.inflation * chance)


def moments(data: Any, *, domain: str | None, columns: Sequence[str] | None) -> Moments:
    """`data` maps each column's name to its values, as a dict or a pandas DataFrame does."""
    if not hasattr(data, "keys"):
        raise InputError("the data must map names to columns, as a dict or a DataFrame does")
    table = {str(key): data[key] for key in list(data.keys())}
    names = [name for name in table if name != domain] if columns is None else [*map(str, columns)]
    for name in names if domain is None else [domain, *names]:
        if name not in table:
            raise InputError(f"the data have no column {excerpt(name)}{suggestion(name, table)}")
    if len({domain, *names}) <= len(names) or len(table) < len(data.keys()):
        raise InputError("a column is named twice")
    if len(names) < 2:
        raise InputError(f"a fit needs two or more variables, and the data have {len(names)}")
    values = [_numbers(name, table[name]) for name in names]
    labels = ["all"] * len(values[0]) if domain is None else table[domain]
    if any(len(column) != len(labels) for column in values):
        raise InputError("the columns differ in length")
    if not len(labels):
        raise InputError("the data have no rows")
    stacked = np.array(values)
    groups = _groups(labels)
    for label, rows in groups.items():
        if len(rows) <= len(names):
            raise InputError(
                f"domain {excerpt(label)} has {counted(len(rows), 'row')}, the first being sample "
                f"{rows[0] + 1:,}, and {len(names)} variables need {len(names) + 1} in every domain"
                + suggestion(label, (other for other in groups if len(groups[other]) > len(names)))
            )
    factors, spreads = zip(*(_factor(stacked[:, rows], names, at) for at, rows in groups.items()))
    units = np.exp(np.log(spreads).mean(axis=0))
    roots = np.stack(factors, axis=-1) * (np.array(spreads) / units).T[:, None]
    levels = np.exp(np.log(np.diagonal(roots)).mean(axis=1))
    sizes = np.array([len(rows) for rows in groups.values()], dtype=float)
    return Moments(tuple(names), tuple(groups), sizes, roots / levels, units, levels)


def _numbers(name: str, column: Any) -> Floats:
    try:
        values = np.array(column, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"column {excerpt(name)} is not all numbers: {error}") from None
    if values.ndim != 1:
        raise InputError(f"column {excerpt(name)} must be one sequence of numbers")
    if len(bad := np.flatnonzero(~(np.abs(values) < 1e100))):
        place = f"column {excerpt(name)}, sample {bad[0] + 1:,}"
        raise InputError(f"{place}: the value is missing, or passes the limit of 1e100")
    return values


def _groups(labels: Any) -> dict[str, Integers]:
    groups: dict[object, list[int]] = {}
    for row, label in enumerate(labels.tolist() if hasattr(labels, "tolist") else labels):
        groups.setdefault(label, []).append(row)
    named: dict[str, list[int]] = {}
    for label, rows in groups.items():
        if not str(label) or (not isinstance(label, str) and str(label) in _MISSING):
            raise InputError(f"sample {rows[0] + 1:,} has no domain")
        named.setdefault(str(label), []).extend(rows)
    return {label: np.array(rows) for label, rows in named.items()}


def _factor(block: Floats, names: list[str], domain: str) -> tuple[Floats, Floats]:
    """The Cholesky factor of one domain's correlations, and its standard deviations."""
    rows = block.shape[1]
    where = f"domain {excerpt(domain)}"
    centred = block - block.mean(axis=1, keepdims=True)
    spreads = np.sqrt(np.square(centred).mean(axis=1))
    if len(flat := np.flatnonzero(spreads <= 1e-14 * np.abs(block).max(axis=1))):
        raise InputError(f"column {excerpt(names[flat[0]])} is constant in {where}")
    factor = np.asarray(np.linalg.qr(centred.T / (spreads * np.sqrt(rows)), mode="r"))
    if len(spanned := np.flatnonzero(np.diagonal(factor) ** 2 < _COLLINEAR)):
        last = spanned[0]
        shares = np.linalg.solve(factor[:last, :last], factor[:last, last])
        others = listing([name for name, share in zip(names, shares) if abs(share) > 1e-4])
        raise InputError(
            f"column {excerpt(names[last])} is a linear function of {others} in {where}; "
            "leave one of them out"
        )
    return factor.T * np.sign(np.diagonal(factor)), spreads
