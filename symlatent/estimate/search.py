"""Fitting many candidate graphs and keeping the best few.

All candidates first run a heat, from a few starts and to a loose tolerance, and any that falls too
far behind the leaders stops early. The leaders then run a final, from more starts and to a tight
one. Batches and their random starts depend on the seed alone, not on the number of jobs.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from symlatent.budget import Budget, OutOfTimeError
from symlatent.estimate.candidates import Candidates
from symlatent.estimate.lasso import Lasso
from symlatent.estimate.likelihood import Runs
from symlatent.estimate.moments import Moments
from symlatent.estimate.parameters import parameter_counts
from symlatent.estimate.scoring import minimise
from symlatent.estimate.stacks import Flags, Floats, Integers
from symlatent.estimate.starts import starting_runs
from symlatent.parallel import ordered_map

TIE = 0.005
"""Standings closer than this are a tie."""
_EDGE_PRICE = 2 * TIE
"""Too small to matter unless scores are equal, when it puts the sparser graph first."""
_MARGIN = 2.0
"""How far behind the leaders a candidate may end its heat and still run the final."""
_BATCH_ENTRIES = 300_000
"""Keeps a batch's arrays in the processor's cache."""


class Entry(NamedTuple):
    """A candidate, and the best fit to it so far."""

    shape: Flags
    columns: Integers
    penalty: float
    objective: float = np.inf
    run: Runs | None = None

    @property
    def standing(self) -> float:
        return self.penalty + self.objective


class Stage(NamedTuple):
    starts: int
    tolerance: float
    steps: int


_HEAT = Stage(starts=4, tolerance=1e-2, steps=60)
_FINAL = Stage(starts=9, tolerance=1e-5, steps=300)


@dataclass(frozen=True)
class Search:
    data: Moments
    price: float
    """What the criterion charges for a parameter."""
    places: int
    """How many leaders are wanted. Those that tie with the last come too."""
    seed: int
    budget: Budget
    lasso: Lasso | None = None

    def leaders(
        self, families: Sequence[Candidates], *, jobs: int, advance: Callable[[int], None]
    ) -> list[Entry]:
        """The best entries, best first. `advance` hears how many more candidates are done."""
        # Freeing one large block makes glibc keep memory rather than fault it in for every array,
        # which more than halves the time.
        np.empty(30 * 2**17)
        leaders: list[Entry] = []
        batches, width, done = self._batches(self._entries(families), families[-1]), 1, 0
        try:
            while wave := list(islice(batches, width)):
                heat = partial(self._race, _HEAT, [entry.standing for entry in leaders])
                results = ordered_map(heat, wave, jobs=min(jobs, len(wave) // 4))
                for batch, found in zip(wave, results, strict=True):
                    leaders = self._contenders(leaders + found)
                    done += len(batch)
                    advance(len(batch))
                width = min(2 * width, 64)
            standings = [entry.standing for entry in leaders]
            finished: list[Entry] = []
            for batch in self._batches(iter(leaders), families[-1]):
                del standings[: len(batch)]
                rivals = standings + [entry.standing for entry in finished]
                finished += self._race(_FINAL, rivals, batch)
        except OutOfTimeError as error:
            total = sum(map(len, families))
            raise OutOfTimeError(f"{error}, with {done:,} of {total:,} graphs tried") from None
        return self._contenders(finished)

    def _entries(self, families: Sequence[Candidates]) -> Iterator[Entry]:
        observed, domains = len(self.data.names), len(self.data.sizes)
        for family in families:
            penalties: list[float] = []
            for number, columns in zip(family.shape_of.tolist(), family.columns):
                if number == len(penalties):
                    self.budget.spend()
                    shapes = family.shapes[number : number + 200]
                    counts = parameter_counts(shapes, observed=observed, domains=domains)
                    penalties.extend(self.price * counts + _EDGE_PRICE * shapes.sum(axis=(1, 2)))
                yield Entry(family.shapes[number], columns, penalties[number])

    def _batches(self, entries: Iterator[Entry], largest: Candidates) -> Iterator[list[Entry]]:
        unknowns = largest.shapes.shape[1] + int(largest.shapes.any(axis=0).sum())
        length = max(1, _BATCH_ENTRIES // (len(self.data.sizes) * unknowns**2))
        while batch := list(islice(entries, length)):
            yield batch

    def _cutoff(self, standings: Sequence[float] | Floats) -> float:
        """The standing that a candidate must reach to be among the leaders."""
        if len(standings) < self.places:
            return np.inf
        return float(np.partition(standings, self.places - 1)[self.places - 1]) + TIE

    def _contenders(self, entries: list[Entry]) -> list[Entry]:
        cutoff = self._cutoff([entry.standing for entry in entries])
        near = [
            entry for entry in entries if max(entry.penalty, entry.standing - _MARGIN) <= cutoff
        ]
        return sorted(near, key=lambda entry: entry.standing)

    def _race(self, stage: Stage, rivals: list[float], batch: list[Entry]) -> list[Entry]:
        """Fit a batch, knowing the standings of `rivals` outside it, and return its contenders."""
        cutoff = self._cutoff(rivals)
        if not (batch := [entry for entry in batch if entry.penalty <= cutoff]):
            return []
        # Without latents a second optimum is rare, and the final would find it.
        plain = [len(entry.shape) == len(entry.columns) and stage is _HEAT for entry in batch]
        starts = np.where(plain, 1, stage.starts)
        owners, firsts = np.arange(len(batch)).repeat(starts), np.cumsum(starts) - starts
        penalties = np.array([entry.penalty for entry in batch])

        def lag(values: Floats) -> Floats:
            best = np.minimum.reduceat(values, firsts)
            bar = self._cutoff(np.concatenate([rivals, best + penalties])) + _MARGIN
            behind: Floats = values - np.minimum(best, bar - penalties)[owners]
            return behind

        runs, values = minimise(
            self._runs(batch, owners, firsts),
            self.budget,
            tolerance=stage.tolerance,
            steps=stage.steps,
            lag=lag,
            lasso=self.lasso,
        )
        winners = np.lexsort((values, owners))[firsts]
        standings = values[winners] + penalties
        bar = self._cutoff(np.concatenate([rivals, standings])) + _MARGIN
        return [
            _fitted(batch[place], runs, winners[place], values[winners[place]])
            for place in np.flatnonzero(standings <= bar)
        ]

    def _runs(self, batch: list[Entry], owners: Integers, firsts: Integers) -> Runs:
        """Smaller graphs are padded with unconnected latents. A fit so far is the first start."""
        size = max(len(entry.shape) for entry in batch)
        shapes = np.zeros((len(batch), size, size), dtype=bool)
        for shape, entry in zip(shapes, batch):
            shape[: len(entry.shape), : len(entry.shape)] = entry.shape
        columns = np.array([entry.columns for entry in batch])
        random = np.random.default_rng([self.seed, len(owners), int(shapes.sum())])
        runs = starting_runs(self.data, shapes[owners], columns[owners], random)
        for first, entry in zip(firsts, batch):
            if entry.run is not None:
                runs.weights[runs.present[:, first], first] = entry.run.weights[:, 0]
                runs.variances[: len(entry.shape), :, first] = entry.run.variances[..., 0]
        return runs


def _fitted(entry: Entry, runs: Runs, winner: int, objective: float) -> Entry:
    """The entry with one run of a batch, rid of the edges and latents that only others have."""
    run = runs.only(np.array([winner]))
    own = run.present[:, 0]
    run = run._replace(
        causes=run.causes[own],
        effects=run.effects[own],
        present=run.present[own],
        weights=run.weights[own],
        variances=run.variances[: len(entry.shape)],
    )
    return entry._replace(objective=float(objective), run=run)
