"""Sums over replicates, from which weighted means and their errors follow.

A replicate gives a weight b and a weighted value a. The estimate is θ = Σa/Σb, and its error comes
from the deviations a − θb. A tally holds their sums about its own θ, so that nothing cancels.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

GROUPS = 64
"""Replicate n is in group n mod GROUPS. Slopes get their intervals by leaving out groups."""


def _ratio(total: np.ndarray, mass: np.ndarray) -> np.ndarray:
    return np.divide(total, mass, out=np.zeros_like(total), where=mass > 0)


@dataclass(frozen=True)
class Tally:
    """Each array has the shape of one replicate's values."""

    count: np.ndarray
    total: np.ndarray
    """Σ a."""
    mass: np.ndarray
    """Σ b."""
    squares: np.ndarray
    """Σ (a − θb)²."""
    cross: np.ndarray
    """Σ (a − θb)b."""
    mass_squares: np.ndarray
    """Σ b²."""
    peak: np.ndarray
    """The largest |a − θb|, each about the θ of the piece in which it was tallied."""

    @classmethod
    def of(cls, weighted: np.ndarray, weights: np.ndarray) -> "Tally":
        """From a (n, ...) and b (n,)."""
        a = np.ascontiguousarray(np.moveaxis(weighted, 0, -1))
        total, mass = a.sum(axis=-1), weights.sum()
        deviations = a - _ratio(total, mass)[..., None] * weights
        squares, cross = np.vecdot(deviations, deviations), np.vecdot(deviations, weights)
        peak = np.abs(deviations).max(axis=-1)
        sums = len(weights), total, mass, squares, cross, weights @ weights, peak
        return cls(*np.array(np.broadcast_arrays(*sums)))

    def about(self, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`squares` and `cross` about another θ."""
        step = _ratio(self.total, self.mass) - centre
        cross = self.cross + step * self.mass_squares
        return self.squares + step * (self.cross + cross), cross

    def __add__(self, other: "Tally") -> "Tally":
        total, mass = self.total + other.total, self.mass + other.mass
        centre = _ratio(total, mass)
        squares, cross = np.add(self.about(centre), other.about(centre))
        mass_squares = self.mass_squares + other.mass_squares
        peak = np.maximum(self.peak, other.peak)
        return Tally(self.count + other.count, total, mass, squares, cross, mass_squares, peak)


def stratified(strata: Sequence[Tally]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """θ with the strata counting equally, its variance, and the most that one replicate adds."""
    mass = np.sum([s.mass / s.count for s in strata], axis=0)
    mean = np.sum([s.total / s.count for s in strata], axis=0) / mass
    variance = np.zeros_like(mean)
    for s in strata:
        within = s.about(mean)[0] - (s.total - mean * s.mass) ** 2 / s.count
        variance += np.maximum(within, 0) / (s.count * (s.count - 1))
    return mean, variance / mass**2, np.max([s.peak / s.count for s in strata], axis=0) / mass


def by_group(values: np.ndarray, first: int) -> np.ndarray:
    """The sums (GROUPS, ...) of the values (n, ...) of the replicates from number `first` on."""
    before = first % GROUPS
    padded = np.zeros((-(-(before + len(values)) // GROUPS) * GROUPS, *values.shape[1:]))
    padded[before : before + len(values)] = values
    return padded.reshape(-1, GROUPS, *values.shape[1:]).sum(axis=0)
