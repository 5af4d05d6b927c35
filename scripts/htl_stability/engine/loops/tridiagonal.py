"""Factorise samples by reducing their Gram matrices to tridiagonal form.

That is the first third of a diagonalisation, and enough to serve every α: T + αI = LDLᵀ with L
bidiagonal, so uᵀ(T + αI)⁻¹v = Σ_j y_j z_j/D_j, where Ly = u and Lz = v take one step for each j.
"""

import numpy as np

from htl_stability.engine.loops.compiler import (
    Flag,
    Matrix,
    OutStack,
    Stack,
    Vector,
    compiled,
    formula,
)
from htl_stability.engine.loops.householder import tridiagonalise
from htl_stability.learning.ridge import Factorisation, is_wide

GRAM_LIMIT = 1e-6
"""A Gram matrix costs a relative error near 1e-16/λ, so below this λ an SVD takes its place."""
STEPS = 6
"""Steps of j that a point takes in the processor's registers."""
POINTS = 128
"""Points that take their steps together, which stay in the first cache."""


def by_gram(x: np.ndarray, alphas: np.ndarray, gram: np.ndarray | None = None) -> Factorisation:
    """Factorise the samples x (b, k, d). `gram` is XXᵀ if the caller has it, and is overwritten."""
    if is_wide(x):
        inverse = Tridiagonal(x @ x.mT if gram is None else gram, alphas)
        return Factorisation(x, alphas, inverse, inverse.axes, inverse.axes, x)
    # A copy keeps BLAS from its symmetric product, which is the slower on few columns.
    inverse = Tridiagonal(x.mT @ (x.copy() if x.shape[2] <= 8 else x), alphas)
    return Factorisation(x, alphas, inverse, inverse.axes @ x.mT, inverse.axes)


class Tridiagonal:
    """The `Inverse` for gram = axesᵀ T axes. The axes take the place of gram in memory."""

    def __init__(self, gram: np.ndarray, alphas: np.ndarray) -> None:
        samples, size, _ = gram.shape
        self.axes = gram
        self._diagonal, self._beside = tridiagonalise(gram)
        # Zeros fill the factors up to a whole number of STEPS.
        self._factors = tuple(np.zeros((2, samples, -(-size // STEPS) * STEPS, len(alphas))))
        _factorise(self._diagonal, self._beside, alphas, *self._factors)

    @property
    def spectrum(self) -> np.ndarray:
        size = self._diagonal.shape[1]
        lower = self._diagonal[:, None] * np.eye(size) + self._beside[:, None] * np.eye(size, k=-1)
        return np.linalg.eigvalsh(lower)

    def times(self, vectors: np.ndarray) -> np.ndarray:
        out = np.empty((*vectors.shape, self._factors[0].shape[2]))
        _substitute(*self._factors, vectors, out)
        return out.mT

    def forms(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        out = np.empty((len(right), self._factors[0].shape[2], right.shape[2]))
        _forms(*self._factors, left, right, left is right, out)
        return out


@compiled
def _factorise(
    diagonal: Matrix, beside: Matrix, alphas: Vector, multipliers: OutStack, weights: OutStack
) -> None:
    """T + αI = LDLᵀ: the entries below L's diagonal and 1/D, both (b, q, l). Needs no pivoting."""
    for s in range(len(diagonal)):
        for a in range(len(alphas)):
            weights[s, 0, a] = 1 / (diagonal[s, 0] + alphas[a])
        for j in range(1, diagonal.shape[1]):
            on, off = diagonal[s, j], beside[s, j - 1]
            for a in range(len(alphas)):
                multipliers[s, j, a] = multiplier = off * weights[s, j - 1, a]
                weights[s, j, a] = 1 / (on + alphas[a] - multiplier * off)


@compiled
def _substitute(multipliers: Stack, weights: Stack, vectors: Matrix, out: OutStack) -> None:
    """Solve with L going down, then with DLᵀ going up."""
    samples, size, ridges = out.shape
    for s in range(samples):
        for j in range(size):
            for a in range(ridges):
                earlier = multipliers[s, j, a] * out[s, j - 1, a] if j else 0
                out[s, j, a] = vectors[s, j] - earlier
        for j in range(size - 1, -1, -1):
            for a in range(ridges):
                later = multipliers[s, j + 1, a] * out[s, j + 1, a] if j + 1 < size else 0
                out[s, j, a] = weights[s, j, a] * out[s, j, a] - later


@formula
def _copy(source: np.ndarray, target: np.ndarray, count: int) -> None:
    """Numba's own slice assignment is several times slower."""
    for i in range(count):
        target[i] = source[i]


@formula
def _aligned(rows: int) -> np.ndarray:
    """Zeros, (rows, POINTS), that start on a cache line: a load across two costs double."""
    zeros = np.zeros(rows * POINTS + 8)
    first = -np.int64(zeros.ctypes.data) % 64 // 8
    return zeros[first : first + rows * POINTS].reshape(rows, POINTS)


@compiled
def _forms(
    multipliers: Stack, weights: Stack, left: Stack, right: Stack, same: Flag, out: OutStack
) -> None:
    """The sums Σ_j y_j z_j/D_j, a tile of STEPS × POINTS at a time; z = y if the sides are `same`.

    What earlier tiles left in the scratch is harmless: it meets only zero factors, or is not read.
    """
    (samples, size, count), ridges = right.shape, out.shape[1]
    u, v = _aligned(STEPS), _aligned(STEPS)
    ys, zs, sums = _aligned(ridges), _aligned(ridges), _aligned(ridges)
    for s in range(samples):
        for first in range(0, count, POINTS):
            width = min(count - first, POINTS)
            padded = max(32, (width + 7) // 8 * 8)  # enough for whole vector instructions
            for j in range(0, size, STEPS):
                for k in range(min(STEPS, size - j)):
                    _copy(left[s, j + k, first:], u[k], width)
                    _copy(right[s, j + k, first:], v[k], 0 if same else width)
                multiplier, weight = multipliers[s, j:], weights[s, j:]
                for a in range(ridges):
                    for i in range(padded):
                        y, z, total = ys[a, i], zs[a, i], sums[a, i] if j else 0.0
                        for k in range(STEPS):
                            y = u[k, i] - multiplier[k, a] * y
                            z = y if same else v[k, i] - multiplier[k, a] * z
                            total += weight[k, a] * y * z
                        ys[a, i], sums[a, i] = y, total
                        if not same:
                            zs[a, i] = z
            for a in range(ridges):
                _copy(sums[a], out[s, a, first:], width)
