"""Training samples from a population: drawn with replacement, or all of them enumerated."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from htl_stability.populations.population import Population

PAIRS = 256
"""At most this many left-out points of a drawn sample are each paired with a fresh point."""


@dataclass(frozen=True)
class Samples:
    """A stack of b samples of m points, with p (left-out, fresh) pairs for each."""

    rows: np.ndarray
    """(b, k) rows of the population."""
    counts: np.ndarray | None
    """(b, k) how often each row is in the sample; None means once each."""
    left: np.ndarray | None
    """(b, p) positions in `rows` to leave out; None means the first p."""
    fresh: np.ndarray
    """(b, p) rows of the population."""
    pair_weights: np.ndarray
    """(p,) or (b, 1, p), summing to 1."""


class Drawn:
    """Replicate n of a seed, which depends on nothing else but m and the population's weights."""

    def __init__(self, population: Population, m: int, seed: int) -> None:
        self.population, self.m = population, m
        self.seed = np.random.SeedSequence([seed, m])
        self.pairs = min(m, PAIRS)
        size, features = population.x.shape
        self._multinomial = m > max(8 * size, 2048)
        self._listed = self.pairs if self._multinomial else m
        """The points of a sample that are drawn one by one."""
        self._counted = m >= 2 * size
        # Merging repeats makes samples differ in length, which only pays when each is large.
        self.one_at_a_time = 32 * m >= size and min(m, size) * min(m, features) * features >= 2**22
        self.length = size if self._counted else m

    def _stream(self, position: int) -> np.random.Generator:
        return np.random.Generator(np.random.PCG64(self.seed).advance(position))

    def _own_stream(self, replicate: int) -> np.random.Generator:
        """Seeded apart: streams a large power of two apart share low bits, and are correlated."""
        seed = np.random.SeedSequence(self.seed.entropy, spawn_key=[replicate])
        return np.random.Generator(np.random.PCG64(seed))

    def __call__(self, start: int, stop: int) -> Samples:
        width = self.pairs + self._listed
        drawn = self.population.rows_at(self._stream(start * width).random((stop - start, width)))
        return self._completed(drawn[:, self.pairs :], drawn[:, : self.pairs], start)

    def _completed(self, rows: np.ndarray, fresh: np.ndarray, start: int) -> Samples:
        """The samples from `start` on, given their listed points and their fresh ones."""
        size, (batch, pairs) = len(self.population), fresh.shape
        pair_weights = np.full(pairs, 1 / pairs)
        if not (self._counted or self.one_at_a_time):
            return Samples(rows, None, None, fresh, pair_weights)
        cells = rows + size * np.arange(batch)[:, None]
        counts = np.bincount(cells.ravel(), minlength=batch * size).reshape(batch, size)
        if self._multinomial:  # the unpaired points at once
            for replicate, row in enumerate(counts, start):
                stream = self._own_stream(replicate)
                row += stream.multinomial(self.m - self._listed, self.population.weights)
        left = rows[:, :pairs]
        if self.one_at_a_time:
            present = np.flatnonzero(counts[0])
            return Samples(
                present[None], counts[:, present], present.searchsorted(left), fresh, pair_weights
            )
        every = np.broadcast_to(np.arange(size), counts.shape)
        return Samples(every, counts, left, fresh, pair_weights)


class Enumerated:
    """Every multiset of m points, with its probability and every (left-out, fresh) pair."""

    one_at_a_time = False

    def __init__(self, population: Population, m: int) -> None:
        self.population, self.m = population, m
        self.length = size = len(population)
        self.pairs = size**2
        bars = np.array(list(itertools.combinations(range(m + size - 1), size - 1)), dtype=np.intp)
        self.counts = np.diff(bars, prepend=-1, append=m + size - 1) - 1
        log_factorial = np.array([math.lgamma(n + 1) for n in range(m + 1)])
        logs = self.counts @ np.log(population.weights) - log_factorial[self.counts].sum(axis=1)
        relative = np.exp(logs - logs.max())
        self.probabilities = relative / relative.sum()

    def __call__(self, start: int, stop: int) -> Samples:
        counts, size = self.counts[start:stop], self.length
        # Pair 0 is a point of the sample and a different one, as the audit's swap needs.
        left_step, fresh_step = np.divmod(np.arange(self.pairs), size)
        left = ((counts > 0).argmax(axis=1)[:, None] + left_step) % size
        fresh = (left + 1 + fresh_step) % size
        weights = np.take_along_axis(counts, left, 1) / self.m * self.population.weights[fresh]
        every = np.broadcast_to(np.arange(size), counts.shape)
        return Samples(every, counts, left, fresh, weights[:, None])
