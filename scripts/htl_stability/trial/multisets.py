"""The samples of a tiny population, each given by how often it holds each point."""

import itertools
import math
from functools import cached_property

import numpy as np

NEGLIGIBLE = 1e-40
"""A sample this much less likely than the likeliest adds less than rounding to any mean."""


class Multisets:
    """Samples of one size, as counts (samples, points) in lexicographic order."""

    def __init__(self, counts: np.ndarray) -> None:
        self.counts, self.size = counts, int(counts[0].sum())
        self._one = np.eye(counts.shape[1], dtype=counts.dtype)

    @classmethod
    def every(cls, m: int, points: int) -> "Multisets":
        bars = np.array(list(itertools.combinations(range(m + points - 1), points - 1)), dtype=int)
        return cls(np.diff(bars, prepend=-1, append=m + points - 1) - 1)

    @classmethod
    def likely(cls, m: int, chance: float) -> "Multisets":
        """Those that matter, of two points of which the first is drawn with this chance."""
        # Bernstein's inequality leaves less than NEGLIGIBLE outside this reach of the mean.
        surprise = -math.log(NEGLIGIBLE)
        reach = math.sqrt(2 * m * chance * (1 - chance) * surprise) + 2 * surprise / 3
        first = np.arange(max(int(m * chance - reach), 0), min(int(m * chance + reach) + 1, m) + 1)
        return cls(np.column_stack([first, m - first]))

    def __len__(self) -> int:
        return len(self.counts)

    def _codes(self, counts: np.ndarray) -> np.ndarray:
        return counts @ (self.size + 1) ** np.arange(counts.shape[-1])[::-1]

    @cached_property
    def _log_orderings(self) -> np.ndarray:
        """Up to a constant."""
        return -np.array([sum(math.lgamma(n + 1) for n in row) for row in self.counts.tolist()])

    def probabilities(self, weights: np.ndarray) -> np.ndarray:
        """(samples, n), for n populations with the weights (points, n)."""
        logs = self.counts @ np.log(weights) + self._log_orderings[:, None]
        relative = np.exp(logs - logs.max(axis=0))
        return relative / relative.sum(axis=0)

    @cached_property
    def present(self) -> np.ndarray:
        """(samples, points): each point that is in the sample, and for any other the first that is.

        A stand-in changes no maximum over the sample's points, and its count of 0 hides it in sums.
        """
        held = self.counts > 0
        return np.where(held, np.arange(held.shape[1]), held.argmax(axis=1)[:, None])

    @cached_property
    def smaller(self) -> tuple["Multisets", np.ndarray]:
        """The samples with a point removed, and which of them each `present` point leaves."""
        rest = (self.counts[:, None] - self._one[self.present]).reshape(-1, len(self._one))
        _, first, places = np.unique(self._codes(rest), return_index=True, return_inverse=True)
        return Multisets(rest[first]), places.reshape(self.counts.shape)

    @cached_property
    def swapped(self) -> np.ndarray:
        """Among every sample, the one that each becomes when the next point replaces its first."""
        old = self.present[:, 0]
        counts = self.counts - self._one[old] + self._one[(old + 1) % len(self._one)]
        return self._codes(self.counts).searchsorted(self._codes(counts))
