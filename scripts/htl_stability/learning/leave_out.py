"""The residuals of ridge regression with one or two rows left out, without refitting.

Ridge maps the targets r to the training residuals t = Pr, where P = I − H. With the ridge α kept,

    at row j, without j:          e_j = t_j / P_jj
    at row j, without j and i:    (t_j − P_ij e_i) / (P_jj − P_ij² / P_ii)

The second line is the first for the sample S∖i, whose P is a Schur complement of that of S.

Shapes: m rows, n of them removed in turn, q eigenvectors, l ridges.
"""

from functools import cached_property

import numpy as np

TIE = 1e-9
"""Leave-one-out risks within this relative distance are tied, and the largest λ wins."""
CANCELLED = 1e-4
"""A Schur complement below this share of P_jj has lost digits, and is computed again."""
BLOCK_NUMBERS = 2**15
"""The size of the arrays that are worked on at a time, chosen to stay in the cache."""


def chosen(risks: np.ndarray, noise: float = 0) -> np.ndarray:
    """The position of the least risk on the last axis, along which λ ascends.

    Risks that differ by less than `noise` are tied too.
    """
    tied = risks <= risks.min(axis=-1, keepdims=True) * (1 + TIE) + noise
    return risks.shape[-1] - 1 - tied[..., ::-1].argmax(axis=-1)


def blocks(count: int, numbers_each: int, fewest: int = 1) -> list[slice]:
    """Cut range(count) into slices of about BLOCK_NUMBERS numbers, or of `fewest` items."""
    step = max(fewest, BLOCK_NUMBERS // numbers_each)
    return [slice(first, min(first + step, count)) for first in range(0, count, step)]


def clipped_losses(errors: np.ndarray, targets: np.ndarray, clip: float | np.ndarray) -> np.ndarray:
    """(T_C(prediction) − target)², from the errors target − prediction of the unclipped model."""
    if isinstance(clip, float) and clip == np.inf:
        return np.square(errors)
    clipped = np.maximum(errors, targets - clip)
    np.minimum(clipped, targets + clip, out=clipped)
    return np.square(clipped, out=clipped)


def without_two(
    cross: np.ndarray,
    slack: np.ndarray,
    training: np.ndarray,
    removed_slack: np.ndarray,
    removed_training: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """t_j and P_jj of S∖i, from P_ij, P_jj, t_j, P_ii and t_i, which broadcast.

    Their ratio is the residual at j without i and j. Where j = i both are 0 but for rounding.
    """
    return training - cross * (removed_training / removed_slack), slack - cross**2 / removed_slack


class ResidualMaker:
    """P = I − H at each of the ridges `alphas` (l,), which may include ∞.

    `vectors` (m, q) are orthonormal eigenvectors of XXᵀ or of a kernel matrix, and `spectrum` (q,)
    their eigenvalues; those of eigenvalue 0 may be missing. An eigenvalue of ∞ is a direction
    without a penalty, such as 1/√m for a free intercept beside centred features.
    """

    def __init__(self, vectors: np.ndarray, spectrum: np.ndarray, alphas: np.ndarray) -> None:
        self.vectors, free = vectors, np.isinf(spectrum)
        self.kept = ~free / (1 + np.where(free, 0, spectrum) / alphas[:, None])
        """α/(eigenvalue + α), the share of each direction that stays in the residuals, (l, q)."""
        # With all m vectors P = U·kept·Uᵀ needs no subtraction, and is accurate at a tiny α.
        self._identity = float(vectors.shape[1] < len(vectors))
        self._gains = self.kept - self._identity

    @cached_property
    def slack(self) -> np.ndarray:
        """P_jj, (l, m)."""
        slack = self._gains @ np.square(self.vectors).T
        slack += self._identity
        return slack

    def training(self, targets: np.ndarray, ridge: int | slice = slice(None)) -> np.ndarray:
        """t for targets (..., m): (..., l, m), or (..., m) at the ridge of the given position."""
        if isinstance(ridge, slice):
            targets = targets[..., None, :]
        mapped = (targets @ self.vectors * self._gains[ridge]) @ self.vectors.T
        mapped += self._identity * targets
        return mapped

    def rows(self, ridge: int, removed: np.ndarray) -> np.ndarray:
        """The rows `removed` (n,) of P at one ridge, (n, m)."""
        return self._rows(self._gains[ridge], removed)

    def one_out(self, targets: np.ndarray) -> np.ndarray:
        """The residual at each row without it, (..., l, m), for targets (..., m)."""
        training = self.training(targets)
        training /= self.slack
        return training

    def two_out(
        self,
        targets: np.ndarray,
        ridge: int,
        removed: np.ndarray,
        training: np.ndarray | None = None,
    ) -> np.ndarray:
        """At [..., a, j], the residual at row j without j and removed[a], (..., n, m).

        Where j is removed[a] it is the residual without j alone. `training` saves computing t.
        """
        if training is None:
            training = self.training(targets, ridge)
        slack, own = self.slack[ridge], (np.arange(len(removed)), removed)
        cross = self.rows(ridge, removed)
        cross[own] = 0
        top, bottom = without_two(
            cross,
            slack,
            training[..., None, :],
            slack[removed, None],
            training[..., removed, None],
        )
        doubtful = bottom < CANCELLED * slack
        if doubtful.any():
            places, scored = np.nonzero(doubtful)
            for block in blocks(len(places), len(slack)):
                a, j = places[block], scored[block]
                top[..., a, j], bottom[a, j] = self._again(targets, ridge, removed[a], j), 1
        top /= bottom
        return top

    def _rows(self, gains: np.ndarray, which: np.ndarray) -> np.ndarray:
        rows = (self.vectors[which] * gains) @ self.vectors.T
        rows[np.arange(len(which)), which] += self._identity
        return rows

    def _again(
        self, targets: np.ndarray, ridge: int, removed: np.ndarray, scored: np.ndarray
    ) -> np.ndarray:
        """The residuals of pairs whose rows of P are nearly parallel, as those of near copies are.

        With P = B², the Schur complement is the squared length of what is left of B's row j once
        its part along row i is taken away. A length loses half the digits that its square would.
        """
        gains = np.sqrt(self.kept[ridge]) - self._identity
        along, rest = self._rows(gains, removed), self._rows(gains, scored)
        for _ in range(2):  # the second pass removes what rounding left in the first
            rest -= along * (np.vecdot(rest, along) / np.vecdot(along, along))[:, None]
        rooted = (targets @ self.vectors * gains) @ self.vectors.T + self._identity * targets
        return rooted @ rest.T / np.vecdot(rest, rest)
