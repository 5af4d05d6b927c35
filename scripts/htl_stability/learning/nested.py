"""V̂ along a grid of λ, and the risk of letting leave-one-out pick from that grid.

The least R^loo of a grid is too low, because the same rows picked λ and scored it. Nested
leave-one-out scores row i at the λ that S∖i picks, which is the one with the least c_i. Its V̂ holds
that pick fixed while a second row is left out, so there the theorem is only a guide.

Shapes: any leading axes, then l values of λ, ascending, and k rows or the n removed ones.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from htl_stability.learning.intervals import degrees_of_freedom, rows_to_remove
from htl_stability.learning.leave_out import ResidualMaker, blocks, chosen, clipped_losses


class Estimate(NamedTuple):
    """What `intervals.risk_interval` needs."""

    risk: np.ndarray
    moment: np.ndarray
    freedom: np.ndarray


@dataclass(frozen=True)
class LeftOut:
    """The leave-two-out losses of a sample of m points, summed in both directions.

    The sums run over the removed rows. If those are a random subset, what is known of every row
    is summed exactly and the subset estimates the small rest, as in `intervals.moment_bound`.
    """

    m: int
    counts: np.ndarray
    """How often each row is in the sample, (..., 1, k)."""
    losses: np.ndarray
    """ℓ_j, (..., l, k)."""
    changes: np.ndarray
    """The sum over i ≠ j of (ℓ_j − ℓ_j^i)², or an unbiased estimate of it, (..., l, k)."""
    removed: np.ndarray
    """The positions i, (..., 1, n)."""
    stands_for: np.ndarray
    """How many of the m points each removed row stands for, (..., 1, n)."""
    others: np.ndarray
    """c_i, (..., l, n)."""

    @cached_property
    def risks(self) -> np.ndarray:
        """R^loo, (..., l)."""
        return np.vecdot(self.losses, self.counts) / self.m

    @cached_property
    def moments(self) -> np.ndarray:
        """V̂, (..., l)."""
        known, exact = self._terms
        rest = np.vecdot(exact - self._at_removed(known), self.stands_for)
        return np.maximum(np.vecdot(known, self.counts) + rest, 0) / self.m**2

    def fixed(self) -> Estimate:
        """At each λ, fixed before the sample was seen, (..., l)."""
        return Estimate(self.risks, self.moments, self._freedom(self.losses))

    def picked(self) -> Estimate:
        """For the λ that leave-one-out picks, (...)."""
        overall = chosen(self.risks)[..., None, None]
        inner = chosen(self.others.mT)[..., None, :]

        def total(known: np.ndarray, exact: np.ndarray) -> np.ndarray:
            known, exact = (
                np.take_along_axis(known, overall, -2),
                np.take_along_axis(exact, inner, -2),
            )
            rest = np.vecdot(exact - self._at_removed(known), self.stands_for)
            return np.maximum(np.vecdot(known, self.counts) + rest, 0)[..., 0]

        picks = np.repeat(overall, self.losses.shape[-1], axis=-1)
        np.put_along_axis(picks, self.removed, inner, -1)
        return Estimate(
            total(self.losses, self._at_removed(self.losses)) / self.m,
            total(*self._terms) / self.m**2,
            self._freedom(np.take_along_axis(self.losses, picks, -2))[..., 0],
        )

    @cached_property
    def _terms(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's part of m²V̂: with R^loo for c_i at every row, and exactly at the removed."""
        known = (self.losses - self.risks[..., None]) ** 2 + self.changes
        exact = (self._at_removed(self.losses) - self.others) ** 2 + self._at_removed(self.changes)
        return known, exact

    def _at_removed(self, values: np.ndarray) -> np.ndarray:
        return np.take_along_axis(values, self.removed, -1)

    def _freedom(self, losses: np.ndarray) -> np.ndarray:
        return degrees_of_freedom(losses, copies=self.counts)


def leave_two_out(
    maker: ResidualMaker, targets: np.ndarray, clip: float, ridges: slice = slice(None)
) -> LeftOut:
    """The sums for one sample with the targets (m,), in memory that is linear in m."""
    m, removed = len(targets), rows_to_remove(len(targets))
    training = maker.training(targets, ridges)
    losses = clipped_losses(training / maker.slack[ridges], targets, clip)
    changes, others = np.zeros_like(losses), np.empty((len(losses), len(removed)))
    for at, ridge in enumerate(range(len(maker.slack))[ridges]):
        for block in blocks(len(removed), m, fewest=8):
            rows = removed[block]
            errors = maker.two_out(targets, ridge, rows, training[at])
            two_out, own = clipped_losses(errors, targets, clip), (np.arange(len(rows)), rows)
            two_out[own] = 0
            others[at, block] = two_out.sum(axis=1) / (m - 1)
            two_out -= losses[at]
            two_out[own] = 0
            changes[at] += np.einsum("ij,ij->j", two_out, two_out)
    stands_for = np.full((1, len(removed)), m / len(removed))
    changes *= m / len(removed)
    return LeftOut(m, np.ones((1, m)), losses, changes, removed[None], stands_for, others)
