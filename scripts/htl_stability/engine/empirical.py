"""V̂, the bound that a sample computes from its own leave-two-out losses, for stacks of samples.

`Fits` holds a row's c copies as one row scaled by √c. Here every value is that of a single copy.
"""

import math
from dataclasses import dataclass

import numpy as np

from htl_stability.engine.fits import Fits
from htl_stability.engine.loops.losses import divisor, truncate
from htl_stability.learning.leave_out import CANCELLED, ResidualMaker, clipped_losses, without_two
from htl_stability.learning.nested import LeftOut
from htl_stability.records import Record

EVERY_ROW = 256
"""Each row of a sample that is held in at most so many is removed in turn."""
SOME_ROWS = 16
"""Of a larger sample, so many random points are. That leaves V̂ unbiased."""


def left_out(fits: Fits, clips: np.ndarray) -> LeftOut:
    """The samples' leave-two-out sums, with the leading axes (samples, clips)."""
    pairs = _Pairs(fits)
    removed, stands_for = _removed(fits, pairs.counts)
    targets, limits = (fits.residuals * pairs.scale)[:, None, None], clips[:, None, None]
    losses = clipped_losses(pairs.one_out[:, None], targets, limits)
    changes, others = np.zeros_like(losses), np.empty((*losses.shape[:3], removed.shape[1]))
    for turn, (row, weight) in enumerate(zip(removed.T, stands_for.T, strict=True)):
        two_out = clipped_losses(pairs.two_out(row)[:, None], targets, limits)
        rest = pairs.counts.copy()
        rest[pairs.sample, row] -= 1
        others[..., turn] = np.vecdot(two_out, rest[:, None, None]) / (fits.m - 1)
        two_out -= losses
        two_out *= two_out
        two_out *= (weight[:, None] * rest / fits.copies)[:, None, None]
        changes += two_out
    counts, removed, stands_for = (a[:, None, None] for a in (pairs.counts, removed, stands_for))
    return LeftOut(fits.m, counts, losses, changes, removed, stands_for, others)


def _removed(fits: Fits, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions (b, n) to remove, and how many of the m points each stands for."""
    rows = counts.shape[1]
    if rows <= EVERY_ROW:
        return np.broadcast_to(np.arange(rows), counts.shape), counts
    # A sample's fresh points are independent of it, so they can seed a choice among its own.
    removed = np.array(
        [
            np.random.default_rng(fresh.astype(np.uint32)).choice(rows, SOME_ROWS, p=held / fits.m)
            for fresh, held in zip(fits.samples.fresh, counts, strict=True)
        ]
    )
    return removed, np.full(removed.shape, fits.m / SOME_ROWS)


class _Pairs:
    """The residuals (b, l, k) at one copy of each row, without it and without one more point."""

    def __init__(self, fits: Fits) -> None:
        counts, copies = fits.samples.counts, fits.copies[:, None]
        self.fits, self.sample = fits, np.arange(len(copies))
        self.counts = fits.copies if counts is None else counts.astype(float)
        self.scale = 1 / np.sqrt(fits.copies)
        self.slack = divisor(fits.ridge.slack, copies) / copies
        self.training = fits.training * self.scale[:, None]
        self.one_out = self.training / self.slack
        # Between two copies P_ij = −H_ii, so the residual without both is t/(1 − 2H_ii).
        both = np.where(copies > 1, (copies - 2 + 2 * fits.ridge.slack) / copies, self.slack)
        self._without_twin = self.training / both
        self._precise: dict[int, ResidualMaker] = {}

    def two_out(self, row: np.ndarray) -> np.ndarray:
        """Without one copy of the row (b,) of each sample."""
        unit, own = np.zeros_like(self.counts), (self.sample, slice(None), row)
        unit[self.sample, row] = self.scale[self.sample, row]
        _, cross = self.fits.ridge.solve(unit)
        cross *= self.scale[:, None]
        cross[own] = 0
        top, bottom = without_two(
            cross,
            self.slack,
            self.training,
            self.slack[own][..., None],
            self.training[own][..., None],
        )
        doubtful = bottom < CANCELLED * self.slack
        bottom[doubtful] = 1
        top /= bottom
        top[own] = self._without_twin[own]
        if doubtful.any():  # only between rows of one copy each, which √c leaves as they are
            for sample, ridge in np.argwhere(doubtful.any(axis=2)).tolist():
                where = doubtful[sample, ridge]
                top[sample, ridge, where] = self._again(sample, ridge, row[[sample]])[where]
        return top

    def _again(self, sample: int, ridge: int, row: np.ndarray) -> np.ndarray:
        if sample not in self._precise:
            vectors, singular, _ = np.linalg.svd(self.fits.x[sample], full_matrices=False)
            self._precise[sample] = ResidualMaker(
                vectors, singular**2, self.fits.ridge.alphas[:, 0]
            )
        return self._precise[sample].two_out(self.fits.residuals[sample], ridge, row)[0]


@dataclass(frozen=True)
class Averaged:
    """Observes `moment_averaged`, (R̄ − R^loo)², whose mean is V̄. For enumerated samples only.

    They pair each of their points with every row of the population, which makes R̄ exact.
    """

    clips: np.ndarray
    replicates: float = math.inf

    def observe(self, fits: Fits) -> Record:
        without, gaps = fits.predictions - fits.shifts, []
        for clip in self.clips:
            losses = (truncate(without, clip) - fits.fresh_residuals[:, None]) ** 2
            _, loo_risk = fits.sample_risks(fits.training, fits.ridge.slack, clip)
            gaps.append(np.vecdot(losses, fits.samples.pair_weights) - loo_risk)
        return {"moment_averaged": np.stack(gaps, axis=-1) ** 2}

    def finish(self, seen: Record) -> Record:
        return seen
