"""Ridge regression with all its leave-one-out fits, for a stack of samples and a grid of ridges.

With G = XᵀX + αI, H = XG⁻¹Xᵀ and training residuals t = r − Xw, leaving out point i and keeping
the ridge α gives the residual e_i = t_i/(1 − H_ii) and the model w − G⁻¹x_i e_i.

One diagonalisation serves every α. A tall sample has XᵀX = V diag(s) Vᵀ and a wide one has
XXᵀ = U diag(s) Uᵀ. Either way XG⁻¹ = rows · diag(1/(s + α)) · basisᵀ, where

    tall:  rows = XV,  basis = V
    wide:  rows = U,   basis = XᵀU

In the wide form I − H = αU diag(1/(s + α)) Uᵀ, so 1 − H_ii and t need no subtraction, and stay
accurate when α is tiny.

Shapes: b samples, k rows, d features, q = min(k, d), l ridges, p other points.
"""

from functools import reduce

import numpy as np

GRAM_LIMIT = 1e-6
"""A Gram matrix costs a relative error near 1e-16/λ, so below this λ an SVD takes its place."""


class Factorisation:
    """The samples x (b, k, d), diagonalised for the ridges alphas (l,).

    `gram` is XXᵀ, where the caller can look it up faster than it can be multiplied out.
    """

    def __init__(
        self, x: np.ndarray, alphas: np.ndarray, *, svd: bool, gram: np.ndarray | None = None
    ) -> None:
        samples, count, features = x.shape
        self.alphas, self.wide = alphas[:, None], count <= features
        # rowsᵀ under a spare row, which lets one product do the tall form's subtraction too.
        self._stack = np.empty((samples, 1 + min(count, features), count))
        self.rows = self._stack[:, 1:].mT
        self._basis: list[np.ndarray]
        """The factors of basisᵀ."""
        if svd:
            u, singular, vt = np.linalg.svd(x, full_matrices=False)
            self.spectrum, scale = singular**2, singular[:, None]
            self.rows[:] = u if self.wide else u * scale
            self._basis = [vt * scale.mT if self.wide else vt]
        elif self.wide:
            self.spectrum, self.rows[:] = np.linalg.eigh(x @ x.mT if gram is None else gram)
            self._basis = [self.rows.mT, x]
        else:
            # A copy keeps BLAS from its symmetric product, which is the slower on few columns.
            self.spectrum, v = np.linalg.eigh(x.mT @ (x.copy() if features <= 8 else x))
            np.matmul(v.mT, x.mT, out=self.rows.mT)
            self._basis = [v.mT]
        self.inverse = 1 / (self.spectrum[:, None] + self.alphas)
        self._stack[:, 0] = 1
        self.slack = self._unexplained(self.inverse, np.square(self._stack))
        """1 − H_ii, (b, l, k)."""

    def _unexplained(self, weights: np.ndarray, stack: np.ndarray) -> np.ndarray:
        """The part of the stack's first row that H leaves, in the form that suits the shape."""
        if self.wide:
            return (self.alphas * weights) @ stack[:, 1:]
        return np.concatenate([np.ones_like(weights[..., :1]), -weights], axis=-1) @ stack

    def solve(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For targets (b, k): the fit's coordinates (b, l, q) and training residuals (b, l, k)."""
        self._stack[:, 0] = targets
        coordinates = self.inverse * (targets[:, None] @ self.rows)
        return coordinates, self._unexplained(coordinates, self._stack)

    def coef(self, coordinates: np.ndarray) -> np.ndarray:
        """The weight vectors w, (b, l, d)."""
        return reduce(np.matmul, self._basis, coordinates)

    def project(self, x: np.ndarray) -> np.ndarray:
        """Other points (b, p, d) in the basis, (b, q, p): x·w = coordinates @ project(x)."""
        return reduce(lambda points, factor: factor @ points, self._basis[::-1], x.mT)
