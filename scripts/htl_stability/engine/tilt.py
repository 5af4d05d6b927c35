"""The tilted stratum: samples that are made to hold the rare points, and weights that undo this.

Every point has an importance h with E h = 1. A tilted sample draws one of its points with
probability μ·h, so it is h̄ times as likely as a plain one, where h̄ is its mean of h. With half the
weight on each stratum, a sample from either counts 2/(1 + h̄).

γ averages over pairs of a left-out and a fresh point. A tilted sample draws both with a leaning
to high h, and each pair gets a weight of the same form.

On a few points, what carries V can be a point's absence: a tiny λ overshoots when a direction is
missing. So there half of the tilted samples draw their other m − 1 points from a random subset.
"""

from dataclasses import dataclass, replace

import numpy as np

from htl_stability.engine.expansion import Expansion
from htl_stability.engine.fits import Fits
from htl_stability.engine.samples import Drawn, Samples
from htl_stability.populations.lookup import Lookup
from htl_stability.populations.population import Population
from htl_stability.records import Record

LEAST_PAIRS = 32
"""A tilted sample with fewer points than this leaves some out more than once."""
FEW_POINTS = 8
"""Populations of at most this many points are also sampled from their subsets."""


def importance(expansion: Expansion) -> np.ndarray:
    """h: the mean of 1, r², r⁴, ℓ, (ℓ − E ℓ)² and the squared leverage, each over its own mean.

    The last three are averaged over the grid. The losses find the rare points behind a biased
    source, whose residuals are ordinary.
    """
    population, losses = expansion.population, expansion.losses
    mass, squares = population.weights, population.residuals**2
    spread = np.abs(expansion.centred_losses)
    spread[:, spread.max(axis=0) <= 1e-10 * losses.max(axis=0)] = 0  # constant but for rounding
    parts = [np.ones(len(mass))]
    for values, power in ((squares, 1), (squares, 2), (losses, 1), (spread, 2),
                          (expansion.leverage, 2)):  # fmt: skip
        columns = values.reshape(len(mass), -1)
        largest = columns.max(axis=0)
        if largest.any():
            columns = (columns[:, largest > 0] / largest[largest > 0]) ** power
            parts.append((columns / (mass @ columns)).mean(axis=1))
    return np.mean(parts, axis=0)


class Subsets:
    """The subsets of a few points, numbered by their bits. The whole has half the probability."""

    def __init__(self, population: Population, m: int) -> None:
        self.bits = 1 << np.arange(len(population))
        numbers = np.arange(1, 2 ** len(population))
        masses = (numbers[:, None] & self.bits > 0) * population.weights
        chances = (1 / len(numbers) + (numbers == numbers[-1])) / 2
        totals = masses.cumsum(axis=1)
        self._choose, self._edges = Lookup(chances), totals / totals[:, -1:]
        likelier = np.exp(np.minimum(-(m - 1) * np.log(totals[:, -1]), 500))
        held = np.arange(len(numbers) + 1)[:, None]
        self.ratios = (held & numbers == held) @ (chances * likelier)
        """How much likelier this makes m − 1 points, by the number of the subset that they fill."""

    def rows_at(self, choice: np.ndarray, uniform: np.ndarray) -> np.ndarray:
        """Rows (b, k) from one subset for each sample, given draws (b,) and (b, k)."""
        return (uniform[..., None] >= self._edges[self._choose(choice), None]).sum(axis=-1)

    def without_each(self, samples: Samples) -> np.ndarray:
        """`ratios` for the samples less one copy of each of their rows, (b, k)."""
        bits, counts = self.bits[samples.rows], samples.counts
        if counts is None:
            counts = (bits[:, None] == bits[..., None]).sum(axis=-1)
        filled = np.bitwise_or.reduce(bits * (counts > 0), axis=1, keepdims=True)
        return self.ratios[filled - bits * (counts == 1)]


class Tilted(Drawn):
    """Tilted replicate n of a seed, which is independent of the plain replicates."""

    def __init__(self, expansion: Expansion, seed: int) -> None:
        population, m = expansion.population, expansion.m
        super().__init__(population, m, seed)
        self.seed = np.random.SeedSequence([seed, m, 1])
        self.pairs = max(self.pairs, LEAST_PAIRS)
        self.importance = importance(expansion)
        self._important = Lookup(population.weights * self.importance)
        self._fresh = Lookup(population.weights * (1 + self.importance) / 2)
        few = len(population) <= FEW_POINTS and not self._multinomial
        self._subsets = Subsets(population, m) if few else None

    def __call__(self, start: int, stop: int) -> Samples:
        width = 2 + self.pairs + self._listed
        draws = self._stream(start * width).random((stop - start, width))
        offset, subset, fresh, listed = np.split(draws, [1, 2, 2 + self.pairs], axis=1)
        if self._subsets is None:
            rows = self.population.rows_at(listed)
        else:
            rows = self._subsets.rows_at(subset[:, 0], listed)
        rows[:, 0] = self._important(listed[:, 0])
        samples = self._completed(rows, self._fresh(fresh), start)
        return replace(samples, left=self._left_out(samples, offset))

    def _importances(self, samples: Samples) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rows' h and their shares of the sample, both (b, k), and h̄, (b, 1)."""
        h = self.importance.take(samples.rows)
        shares = (np.ones(h.shape) if samples.counts is None else samples.counts) / self.m
        return h, shares, np.vecdot(h, shares)[:, None]

    def _left_out(self, samples: Samples, offset: np.ndarray) -> np.ndarray:
        """Positions (b, p) at even steps from an offset, a point's chance being ∝ h̄ + h."""
        h, shares, mean = self._importances(samples)
        ends = (shares * (mean + h)).cumsum(axis=1)
        reached = np.minimum((ends / ends[:, -1:] * self.pairs + offset).astype(int), self.pairs)
        positions = np.tile(np.arange(h.shape[1]), len(h))
        return positions.repeat(np.diff(reached, prepend=0).ravel()).reshape(len(h), -1)

    def weights(self, samples: Samples) -> tuple[np.ndarray, np.ndarray]:
        """For samples of either stratum: their weights (b,), and their pairs' (b, p)."""
        h, shares, mean = self._importances(samples)
        likelier = mean[:, 0]
        if self._subsets is not None:
            likelier = np.vecdot(shares * h, self._subsets.without_each(samples))
        fresh = self.importance.take(samples.fresh)
        left = samples.left
        left_out = h[:, : fresh.shape[1]] if left is None else np.take_along_axis(h, left, 1)
        pairs_likelier = likelier[:, None] * (1 + left_out / mean) * (1 + fresh) / 4
        return 2 / (1 + likelier), 2 / (1 + pairs_likelier)


@dataclass(frozen=True)
class Weighting:
    """Observes, in either stratum, the weights and the terms of the expansion.

    `weight` is the sample's, and `pair_weight` the mean of its pairs'. `weighted_shift` and
    `weighted_gamma` are means over the pairs of weight × value.
    """

    tilted: Tilted
    expansion: Expansion
    clips: np.ndarray
    replicates: float = np.inf

    def observe(self, fits: Fits) -> Record:
        weight, pairs = self.tilted.weights(fits.samples)
        pairs /= pairs.shape[1]
        shift, gamma = np.stack([fits.stability(clip, pairs) for clip in self.clips], axis=-1)
        record = {"weight": weight, "pair_weight": pairs.sum(axis=1)}
        record |= {"weighted_shift": shift, "weighted_gamma": gamma}
        return record | self.expansion(fits.samples)

    def finish(self, seen: Record) -> Record:
        return seen
