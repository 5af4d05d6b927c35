"""Ridge regression on one sample, at a grid of ridges, by the fastest route that keeps its digits.

The smaller Gram matrix, XᵀX or XXᵀ, is several times faster to diagonalise than X is to decompose,
but it squares the condition number. So it serves where that is modest, and the SVD elsewhere.
"""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import Protocol

import numpy as np

from htl_stability.learning.kernels import eigenpairs
from htl_stability.learning.leave_out import ResidualMaker

CONDITION = 1e7
"""A Gram matrix may magnify rounding errors by at most this much."""
LONE = 1e-6
"""A tall sample's row with P_ii below this has lost too many digits, and is refitted."""


class Solver(Protocol):
    """One sample's ridge regressions, at ascending ridges."""

    @property
    def maker(self) -> ResidualMaker: ...

    def coef(self, targets: np.ndarray, ridge: int) -> np.ndarray:
        """The weights of the fit to the targets (m,), at the ridge of the given position."""


def _solved(gram: np.ndarray, alpha: float, right: np.ndarray) -> np.ndarray:
    shifted = gram.copy()
    shifted.flat[:: len(gram) + 1] += alpha
    return np.linalg.solve(shifted, right)


class Dual:
    """From the kernel matrix K. The weights are (K + αI)⁻¹r, one for each row."""

    def __init__(self, gram: np.ndarray, alphas: np.ndarray) -> None:
        self._gram, self._alphas = gram, alphas

    @cached_property
    def maker(self) -> ResidualMaker:
        return ResidualMaker(*eigenpairs(self._gram), self._alphas)

    def coef(self, targets: np.ndarray, ridge: int) -> np.ndarray:
        if len(self._alphas) == 1:  # nothing to pick, so nothing to diagonalise
            return _solved(self._gram, self._alphas[0], targets)
        return self.maker.training(targets, ridge) / self._alphas[ridge]


class Linear:
    """From the rows x (m, d). The weights are w, one for each feature."""

    def __init__(self, x: np.ndarray, alphas: np.ndarray) -> None:
        self._x, self._alphas, self._wide = x, alphas, len(x) <= x.shape[1]
        self._gram = x @ x.T if self._wide else x.T @ x

    @property
    def maker(self) -> ResidualMaker:
        return self._factors[0]

    def coef(self, targets: np.ndarray, ridge: int) -> np.ndarray:
        x, alpha = self._x, self._alphas[ridge]
        if len(self._alphas) == 1 and self._gram.trace() <= CONDITION * alpha:
            if self._wide:
                return _solved(self._gram, alpha, targets) @ x
            return _solved(self._gram, alpha, targets @ x)
        maker, spectrum, axes = self._factors
        coordinates = targets @ maker.vectors / (spectrum + alpha)
        return maker.vectors @ coordinates @ x if axes is None else axes @ coordinates

    @cached_property
    def _factors(self) -> tuple[ResidualMaker, np.ndarray, np.ndarray | None]:
        """P, the eigenvalues of XXᵀ, and XᵀU for its eigenvectors U if that is at hand."""
        x, alphas = self._x, self._alphas
        vectors, spectrum = eigenpairs(self._gram)
        condition = spectrum[-1] / (spectrum[0] + alphas[0])
        if condition <= CONDITION and self._wide:
            return ResidualMaker(vectors, spectrum, alphas), spectrum, None
        if condition <= CONDITION:
            singular = np.sqrt(np.maximum(spectrum, np.finfo(float).eps * spectrum[-1] or 1e-300))
            maker = ResidualMaker(((vectors / singular).T @ x.T).T, singular**2, alphas)
            if max(condition, CONDITION * LONE) <= CONDITION * maker.slack[0].min():
                return maker, spectrum, vectors * singular
        vectors, singular, axes = np.linalg.svd(x, full_matrices=False)
        make: Callable[..., ResidualMaker] = ResidualMaker if self._wide else partial(_Refitted, x)
        return make(vectors, singular**2, alphas), singular**2, axes.T * singular


class _Without:
    """The sample less some rows, solved by QR and iterative refinement.

    Unlike the SVD, that respects the zeros and the scales of x.
    """

    def __init__(self, x: np.ndarray, rows: list[int], alpha: float) -> None:
        self._x, self._alpha, self._kept = x, alpha, np.ones(len(x))
        self._kept[rows] = 0
        stacked = np.vstack([np.delete(x, rows, axis=0), math.sqrt(alpha) * np.eye(x.shape[1])])
        self._inverse = np.linalg.inv(np.linalg.qr(stacked, mode="r"))

    def solve(self, targets: np.ndarray | float, extra: np.ndarray | float = 0) -> np.ndarray:
        """G⁻¹(Xᵀtargets + extra), for targets (..., m) of which the rows left out are ignored."""
        x, found = self._x, np.zeros(self._x.shape[1])
        for _ in range(4):
            gap = ((targets - found @ x.T) * self._kept) @ x + extra - self._alpha * found
            found = found + gap @ self._inverse @ self._inverse.T
        return found

    def residual(self, targets: np.ndarray, row: int) -> np.ndarray:
        return targets[..., row] - self.solve(targets) @ self._x[row]


class _Refitted(ResidualMaker):
    """A tall sample's P, with the rows of lone points computed again.

    A point that is alone in some direction has H_ii near 1, so subtracting leaves only rounding.
    With v = G⁻¹x_i for the sample S∖i, P_ii = 1/(1 + x_i·v) and P_ij = −P_ii x_j·v.
    """

    def __init__(
        self, x: np.ndarray, vectors: np.ndarray, spectrum: np.ndarray, alphas: np.ndarray
    ) -> None:
        super().__init__(vectors, spectrum, alphas)
        self._x, self._alphas = x, alphas
        self._lone: list[dict[int, tuple[_Without, np.ndarray]]] = [{} for _ in alphas]
        for ridge, row in np.argwhere(self.slack < LONE).tolist():
            rest = _Without(x, [row], alphas[ridge])
            pull = rest.solve(0, x[row])
            self.slack[ridge, row] = 1 / (1 + x[row] @ pull)
            self._lone[ridge][row] = rest, pull

    def training(self, targets: np.ndarray, ridge: int | slice = slice(None)) -> np.ndarray:
        found = super().training(targets)
        for at, lone in enumerate(self._lone):
            for row, (rest, _) in lone.items():
                found[..., at, row] = self.slack[at, row] * rest.residual(targets, row)
        return found[..., ridge, :]

    def rows(self, ridge: int, removed: np.ndarray) -> np.ndarray:
        found = super().rows(ridge, removed)
        for row, (_, pull) in self._lone[ridge].items():
            slack = self.slack[ridge, row]
            found[:, row] = -slack * (self._x[removed] @ pull)
            if row in removed:
                found[removed == row] = np.insert(
                    -slack * np.delete(self._x @ pull, row), row, slack
                )
        return found

    def _again(
        self, targets: np.ndarray, ridge: int, removed: np.ndarray, scored: np.ndarray
    ) -> np.ndarray:
        found = super()._again(targets, ridge, removed, scored)
        for pair, (i, j) in enumerate(zip(removed.tolist(), scored.tolist(), strict=True)):
            if i in self._lone[ridge] or j in self._lone[ridge]:
                rest = _Without(self._x, [i, j], self._alphas[ridge])
                found[..., pair] = rest.residual(targets, j)
        return found
