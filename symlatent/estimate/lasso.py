"""The penalty λ Σ |F_ij| of equation (15), with the weights in the data's own units.

As printed, a latent could escape the penalty by growing while its weights shrink. So each latent is
measured in the unit that makes its noise variance 1, on average over the samples.
"""

from typing import NamedTuple

import numpy as np

from symlatent.estimate.likelihood import Runs, Slopes
from symlatent.estimate.moments import Moments
from symlatent.estimate.stacks import Floats, diagonal


class Lasso(NamedTuple):
    strength: float
    data: Moments

    def cost(self, runs: Runs) -> Floats:
        total: Floats = (self._rates(runs) * np.abs(runs.weights)).sum(axis=0)
        return total

    def add_to(self, slopes: Slopes, runs: Runs) -> Floats:
        """Add the penalty's slope in the orthant that descends, and return that orthant's signs.

        A weight at zero that the penalty holds there gets the sign 0, and cannot move.
        """
        rates, gradient = self._rates(runs), slopes.by_weight
        leaving = np.where(np.abs(gradient) > rates, -np.sign(gradient), 0)
        signs = np.where(runs.weights == 0, leaving, np.sign(runs.weights))
        gradient += rates * signs
        diagonal(slopes.weight_block)[...] += np.where(signs == 0, 1e30, 0)
        # Raising a latent's variance makes the edges out of it dearer, and those into it cheaper.
        count = len(runs.columns)
        latents = np.arange(count, len(runs.variances))[:, None]
        ends = 1.0 * (runs.causes == latents) - (runs.effects == latents)
        net = ends @ (rates * np.abs(runs.weights)) * self.units(runs)[count:] ** 2 / 2
        slopes.variance_system[count:, -1] += net[:, None] * self._shares()[:, None]
        return signs

    def units(self, runs: Runs) -> Floats:
        """By variable: the factor from the standardised scale to the one that is penalised."""
        noise = np.einsum("t,vtr->vr", self._shares(), runs.variances[len(runs.columns) :])
        return np.concatenate([self.data.units[runs.columns], noise**-0.5])

    def _shares(self) -> Floats:
        shares: Floats = self.data.sizes * self.data.levels**2 / self.data.sizes.sum()
        return shares

    def _rates(self, runs: Runs) -> Floats:
        units = self.units(runs)
        return self.strength * units[runs.effects] / units[runs.causes]
