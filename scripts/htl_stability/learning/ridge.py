"""Ridge regression with all its leave-one-out fits, for a stack of samples and a grid of ridges.

With G = XᵀX + αI, H = XG⁻¹Xᵀ and training residuals t = r − Xw, leaving out point i and keeping
the ridge α gives the residual e_i = t_i/(1 − H_ii) and the model w − G⁻¹x_i e_i.

One factorisation serves every α. A tall sample has XᵀX = VTVᵀ and a wide one has XXᵀ = UTUᵀ, with
V or U orthogonal and T diagonal or tridiagonal. Either way G⁻¹Xᵀ = basisᵀ (T + αI)⁻¹ rows, where

    tall:  rows = VᵀXᵀ,  basis = Vᵀ
    wide:  rows = Uᵀ,    basis = UᵀX

In the wide form I − H = αU(T + αI)⁻¹Uᵀ, so 1 − H_ii and t need no subtraction, and stay accurate
when α is tiny.

Shapes: b samples, k rows, d features, q = min(k, d), l ridges, p other points.
"""

from functools import reduce
from typing import Protocol

import numpy as np


class Inverse(Protocol):
    """(T + αI)⁻¹ for each sample and ridge."""

    @property
    def spectrum(self) -> np.ndarray:
        """The eigenvalues of T, (b, q)."""

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """Its products (b, l, q) with vectors (b, q)."""

    def forms(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """uᵀ(T + αI)⁻¹v, (b, l, p), for the columns of right (b, q, p) and left's first p."""


class Diagonal:
    """The `Inverse` of a diagonal T."""

    def __init__(self, spectrum: np.ndarray, alphas: np.ndarray) -> None:
        self.spectrum, self._weights = spectrum, 1 / (spectrum[:, None] + alphas[:, None])

    def times(self, vectors: np.ndarray) -> np.ndarray:
        return self._weights * vectors[:, None]

    def forms(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return self._weights @ (left[..., : right.shape[-1]] * right)


def is_wide(x: np.ndarray) -> bool:
    return x.shape[1] <= x.shape[2]


class Factorisation:
    """Samples x (b, k, d) at the ridges alphas (l,). The basis comes as a product's factors."""

    def __init__(
        self,
        x: np.ndarray,
        alphas: np.ndarray,
        inverse: Inverse,
        rows: np.ndarray,
        *basis: np.ndarray,
    ) -> None:
        self.alphas, self.wide = alphas[:, None], is_wide(x)
        self.inverse, self.rows, self._basis = inverse, rows, basis
        self.slack = self._residual(1, inverse.forms(rows, rows))
        """1 − H_ii, (b, l, k)."""

    def _residual(self, whole: float | np.ndarray, product: np.ndarray) -> np.ndarray:
        """Apply I − H, given `product` = rowsᵀ (T + αI)⁻¹ rows applied to `whole`; overwrite it.

        For a tall sample that product is H's, and for a wide one it is that of (I − H)/α.
        """
        if self.wide:
            return np.multiply(self.alphas, product, out=product)
        return np.subtract(whole, product, out=product)

    def solve(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For targets (b, k): the fit's coordinates (b, l, q) and training residuals (b, l, k)."""
        coordinates = self.inverse.times(np.matvec(self.rows, targets))
        return coordinates, self._residual(targets[:, None], coordinates @ self.rows)

    def coef(self, coordinates: np.ndarray) -> np.ndarray:
        """The weight vectors w, (b, l, d)."""
        return reduce(np.matmul, self._basis, coordinates)

    def project(self, x: np.ndarray) -> np.ndarray:
        """Other points (b, p, d) in the basis, (b, q, p): x·w = coordinates @ project(x)."""
        return reduce(lambda points, factor: factor @ points, self._basis[::-1], x.mT)


def by_svd(x: np.ndarray, alphas: np.ndarray) -> Factorisation:
    """Factorise without forming a Gram matrix: slower, but accurate at any ridge."""
    u, singular, vt = np.linalg.svd(x, full_matrices=False)
    scale = singular[..., None]
    rows, basis = (u.mT, scale * vt) if is_wide(x) else (scale * u.mT, vt)
    return Factorisation(x, alphas, Diagonal(singular**2, alphas), rows, basis)
