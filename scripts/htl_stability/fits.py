"""Algorithm 1 on a stack of samples, with its training, leave-one-out and fresh-point losses.

A row that is in a sample c times is held once, scaled by √c, and so are its residuals: sums of
squares then count it c times. Leaving it out removes one copy.
"""

import itertools
from functools import cached_property

import numpy as np

from htl_stability.errors import InputError
from htl_stability.population import Population
from htl_stability.ridge import GRAM_LIMIT, Factorisation
from htl_stability.samples import Samples

LEAST_LAMBDA = 1e-14
"""A lone or repeated row costs a relative error of up to 1e-16/λ, which below this is all of it."""


def truncate(predictions: np.ndarray, clip: float) -> np.ndarray:
    """T_C."""
    return predictions if clip == np.inf else np.clip(predictions, -clip, clip)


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
        self.x = population.x.take(samples.rows, axis=0)
        self.residuals = population.residuals.take(samples.rows)
        self.root: np.ndarray | None = None
        if samples.counts is not None:
            self.root = np.sqrt(samples.counts)
            self.x *= self.root[..., None]
            self.residuals *= self.root
        self.svd = svd = lambdas.min() < GRAM_LIMIT
        gram, cross = self._looked_up() if not svd and self._worth_looking_up() else (None, None)
        self.ridge = ridge = Factorisation(self.x, m * lambdas, svd=svd, gram=gram)
        self.coordinates, self.training = ridge.solve(self.residuals)
        self.coef = ridge.coef(self.coordinates)
        self.left_out = self.training / self.one_copy(ridge.slack)

        self.fresh_residuals = population.residuals.take(samples.fresh)[:, None]
        projected = ridge.project(self.fresh_x) if cross is None else ridge.rows.mT @ cross
        self.predictions = self.coordinates @ projected
        projected *= self.paired(ridge.rows.mT)
        self.influence = ridge.inverse @ projected
        """xᵀG⁻¹x_i for each pair."""
        self.shifts = self.influence * self.paired(self.left_out)
        """ε = x·w_S − x·w_{S∖i} for each pair."""

    @cached_property
    def fresh_x(self) -> np.ndarray:
        return self.population.x.take(self.samples.fresh, axis=0)

    def _worth_looking_up(self) -> bool:
        """Whether the samples are wide and large, and the population's Gram matrix fits 200 MB."""
        _, rows, features = self.x.shape
        return rows <= features and rows**2 * features >= 2**22 and len(self.population) <= 5000

    def _looked_up(self) -> tuple[np.ndarray, np.ndarray]:
        """The inner products of each sample's rows with its rows, and of its fresh points too."""
        rows, gram = self.samples.rows, self.population.gram
        others = np.concatenate([rows, self.samples.fresh], axis=1)
        products = np.empty((*rows.shape, others.shape[1]))
        for sample, first in itertools.product(range(len(rows)), range(0, rows.shape[1], 16)):
            some = slice(first, first + 16)  # whole rows stream in faster than scattered entries
            products[sample, some] = gram.take(rows[sample, some], 0).take(others[sample], 1)
        own, cross = np.split(products, [rows.shape[1]], axis=2)
        if self.root is not None:
            repeated = np.nonzero(self.root != 1)
            products[repeated] *= self.root[repeated][:, None]
            own.mT[repeated] *= self.root[repeated][:, None]
        return own, cross

    def second_moments(self) -> np.ndarray | None:
        """E (x·w)², (b, l), where samples are so wide that w's few rows give it most cheaply."""
        _, rows, features = self.x.shape
        if self.svd or self.root is not None or features < max(128, 8 * rows):
            return None
        mapped_rows = self.population.risk.mapped_rows.take(self.samples.rows, axis=0)
        return np.vecdot(self.coordinates @ self.ridge.rows.mT @ mapped_rows, self.coef)

    def one_copy(self, slack: np.ndarray) -> np.ndarray:
        """1 − H_ii for one copy of each row, from that of the row holding all its copies."""
        if self.samples.counts is None:
            return slack
        counts = np.maximum(self.samples.counts, 1.0)[:, None]
        single = slack + (counts - 1)
        single *= 1 / counts
        return single

    def at_pairs(self, values: np.ndarray) -> np.ndarray:
        """From values (b, any, k) at the rows to those at each pair's left-out point."""
        left = self.samples.left
        if left is None:
            return values[..., : self.samples.fresh.shape[1]]
        if len(left) == 1:
            return values.take(left[0], axis=-1)
        return values.mT[np.arange(len(left))[:, None], left].mT

    def paired(self, values: np.ndarray) -> np.ndarray:
        """`at_pairs` for values that are scaled by √c, with the scaling undone."""
        if self.root is None:
            return self.at_pairs(values)
        return self.at_pairs(values) * (1 / np.maximum(self.at_pairs(self.root[:, None]), 1))

    def mean_loss(self, residuals: np.ndarray, clip: float) -> np.ndarray:
        """The mean square loss over the sample, (b, l), from the unclipped residuals."""
        if clip < np.inf:
            reach = clip if self.root is None else clip * self.root
            residuals = np.maximum(residuals, (self.residuals - reach)[:, None])
            np.minimum(residuals, (self.residuals + reach)[:, None], out=residuals)
        return np.vecdot(residuals, residuals) / self.m

    def pair_mean(self, values: np.ndarray) -> np.ndarray:
        """The mean over the pairs, (b, l)."""
        # The memory layout depends on the batch's size, and would change the order of the sum.
        return np.vecdot(np.ascontiguousarray(values), self.samples.pair_weights)

    def fresh_errors(self, clip: float) -> tuple[np.ndarray, np.ndarray]:
        """f_S(x) − y at each fresh point, and the step f_S(x) − f_{S∖i}(x)."""
        if clip == np.inf:
            return self.predictions - self.fresh_residuals, self.shifts
        full = truncate(self.predictions, clip)
        step = full - truncate(self.predictions - self.shifts, clip)
        full -= self.fresh_residuals
        return full, step

    def loss_changes(self, clip: float) -> np.ndarray:
        """|ℓ(f_S, z) − ℓ(f_{S∖i}, z)| for each pair, factored so that nothing cancels."""
        change, step = self.fresh_errors(clip)
        change *= 2
        change -= step
        change *= step
        return np.abs(change, out=change)
