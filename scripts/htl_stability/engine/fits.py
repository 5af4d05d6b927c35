"""Algorithm 1 on a stack of samples, with its training, leave-one-out and fresh-point losses.

A row that is in a sample c times is held once, scaled by √c, and so are its residuals: sums of
squares then count it c times. Leaving it out removes one copy.
"""

from functools import cached_property

import numpy as np

from htl_stability.engine.loops import gather, losses
from htl_stability.engine.loops.tridiagonal import GRAM_LIMIT, by_gram
from htl_stability.engine.samples import Samples
from htl_stability.errors import InputError
from htl_stability.learning.ridge import by_svd
from htl_stability.populations.population import Population

LEAST_LAMBDA = 1e-14
"""A lone or repeated row costs a relative error of up to 1e-16/λ, which below this is all of it."""
GRAM_POINTS = 5000
"""Up to this size a population's Gram matrix, of 200 MB, is worth keeping."""


class Fits:
    """Arrays are (b samples, l values of λ, k rows or p pairs)."""

    def __init__(
        self, population: Population, samples: Samples, m: int, lambdas: np.ndarray
    ) -> None:
        if lambdas.min() < LEAST_LAMBDA:
            raise InputError(
                f"λ = {lambdas.min():g} is lost in rounding: use {LEAST_LAMBDA} or more"
            )
        self.population, self.samples, self.m = population, samples, m
        self.root = self.copies = np.ones(samples.rows.shape)
        """√c, and c but at least 1, (b, k)."""
        if samples.counts is not None:
            self.root, self.copies = np.sqrt(samples.counts), np.maximum(samples.counts, 1.0)
        self.x = gather.scaled_rows(population.x, samples.rows, self.root)
        self.residuals = population.residuals.take(samples.rows) * self.root
        self.svd, gram, cross = lambdas.min() < GRAM_LIMIT, None, None
        if not self.svd and self._worth_looking_up():
            gram, cross = gather.inner_products(
                population.gram, samples.rows, self.root, samples.fresh
            )
        ridge = by_svd(self.x, m * lambdas) if self.svd else by_gram(self.x, m * lambdas, gram)
        self.ridge = ridge
        self.coordinates, self.training = ridge.solve(self.residuals)
        self.coef = ridge.coef(self.coordinates)

        self.fresh_residuals = population.residuals.take(samples.fresh)
        projected = ridge.project(self.fresh_x) if cross is None else ridge.rows @ cross
        self.predictions = self.coordinates @ projected
        self.influence = ridge.inverse.forms(self.pairs_first(ridge.rows), projected)
        """xᵀG⁻¹x_i for each pair, scaled by √c."""
        self.shifts = np.empty_like(self.influence)
        """ε = x·w_S − x·w_{S∖i} for each pair."""
        at_rows = self.training, ridge.slack, self.copies[:, None]
        losses.shifts(self.influence, *map(self.pairs_first, at_rows), self.shifts)

    @cached_property
    def fresh_x(self) -> np.ndarray:
        return self.population.x.take(self.samples.fresh, axis=0)

    def _worth_looking_up(self) -> bool:
        """Whether the samples are wide and large, and the population's Gram matrix is kept."""
        _, rows, features = self.x.shape
        large = rows <= features and rows**2 * features >= 2**22
        return large and len(self.population) <= GRAM_POINTS

    def duals(self) -> np.ndarray | None:
        """The a (b, l, k) in w = Σ a_k x_k, where samples are so wide that they are the cheaper."""
        _, rows, features = self.x.shape
        if self.svd or self.samples.counts is not None or features < max(128, 8 * rows):
            return None
        return self.coordinates @ self.ridge.rows

    def second_moments(self, duals: np.ndarray) -> np.ndarray:
        """E (x·w)², (b, l)."""
        mapped_rows = self.population.risk.mapped_rows.take(self.samples.rows, axis=0)
        return np.vecdot(duals @ mapped_rows, self.coef)

    def pairs_first(self, values: np.ndarray) -> np.ndarray:
        """From values (b, any, k) at the rows to an array that starts with each pair's."""
        left = self.samples.left
        if left is None:
            return values
        if len(left) == 1:
            return values.take(left[0], axis=-1)
        return np.ascontiguousarray(values.mT[np.arange(len(left))[:, None], left].mT)

    def sample_risks(self, training: np.ndarray, slack: np.ndarray, clip: float) -> np.ndarray:
        """The training and leave-one-out risks, (2, b, l), from unclipped training residuals."""
        sums = np.empty((2, *training.shape[:2]))
        losses.sample_sums(training, slack, self.residuals, self.copies, self.root, clip, sums)
        return sums / self.m

    def stability(self, clip: float, weights: np.ndarray | None = None) -> np.ndarray:
        """The means over the pairs of ε² and of the change in loss, (2, b, l).

        `weights` (b, p) take the place of the samples' own.
        """
        means = np.empty((2, *self.shifts.shape[:2]))
        if weights is None:
            weights = self.samples.pair_weights.reshape(-1, self.shifts.shape[2])
        losses.pair_means(self.predictions, self.shifts, self.fresh_residuals, weights, clip, means)
        return means
