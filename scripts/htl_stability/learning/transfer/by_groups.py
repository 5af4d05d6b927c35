"""Solve a family on a small sample, leaving out every group and every pair of groups exactly.

Rows are multiplied by the roots of their weights, which makes the fit an unweighted one. A free
intercept is a direction that P removes entirely. Fitting β along with g subtracts ZZᵀ from P, where
Z = PF (FᵀPF)^(−1/2) and F holds the sources.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from htl_stability.learning.kernels import eigenpairs
from htl_stability.learning.leave_out import ResidualMaker
from htl_stability.learning.transfer.blocks import Blocks, rows_two_out
from htl_stability.learning.transfer.family import Family, Targets, Term
from htl_stability.learning.transfer.sample import Sample

NEGLIGIBLE = 1e-12
"""A weight below this changes no digit that matters."""


class _Complement:
    """Coordinates for the vectors orthogonal to `direction`, by a Householder reflection.

    Centring instead would leave a direction whose eigenvalue is 0 only up to rounding. At a tiny α
    that rounding would decide between ridges whose leave-one-out risks are equal.
    """

    def __init__(self, direction: np.ndarray) -> None:
        self.unit = direction / np.sqrt(direction @ direction)
        self.normal = self.unit.copy()
        self.normal[0] += 1
        self.normal /= np.sqrt(self.normal[0])

    def inside(self, columns: np.ndarray) -> np.ndarray:
        return columns[1:] - self.normal[1:, None] * (self.normal @ columns)

    def outside(self, columns: np.ndarray) -> np.ndarray:
        """The columns in the original coordinates, and the direction after them."""
        whole = np.empty((len(self.unit), columns.shape[1] + 1))
        whole[:, :-1], whole[:, -1] = -self.normal[:, None] * (self.normal[1:] @ columns), self.unit
        whole[1:, :-1] += columns
        return whole


def _factorised(
    family: Family, columns: np.ndarray, root: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The eigenvectors and eigenvalues of the Gram matrix, and each eigenvector's coefficients."""
    complement = _Complement(root) if family.intercept else None
    matrix, is_kernel = root[:, None] * columns, family.space.centres is not None
    size = np.vdot(matrix, matrix)
    matrix = complement.inside(matrix) if complement else matrix
    if is_kernel:
        matrix = root[:, None] * matrix.T
        vectors, spectrum = eigenpairs(complement.inside(matrix) if complement else matrix)
    else:
        # Without the eigenvectors of eigenvalue 0, P needs a subtraction that a tiny α cannot bear.
        whole = matrix.shape[0] > matrix.shape[1] and family.alphas[0] < 1e-9 * size
        vectors, singular, right = np.linalg.svd(matrix, full_matrices=whole)
        singular[singular**2 <= 1e-28 * size] = 0
        spectrum = np.zeros(vectors.shape[1])
        spectrum[: len(singular)] = singular**2
    if complement:
        vectors, spectrum = complement.outside(vectors), np.append(spectrum, np.inf)
    if is_kernel:
        return vectors, spectrum, root[:, None] * vectors
    unspanned = spectrum == 0  # a row that alone spans a direction has only rounding in these
    vectors[np.outer(vectors**2 @ unspanned < 1e-26, unspanned)] = 0
    return vectors, spectrum, right.T * singular


class ByGroups:
    """The `Solver` whose folds are the groups."""

    def __init__(self, family: Family, sample: Sample) -> None:
        self.family, self.sample, self.root = family, sample, np.sqrt(sample.weights)
        columns, self.targets = family.space.columns(sample.rows), Targets(family, sample)
        self.centre = sample.shares @ columns * family.intercept
        vectors, self.spectrum, self.loadings = _factorised(family, columns, self.root)
        self.maker = ResidualMaker(vectors, self.spectrum, family.alphas)
        self.scaled = self.targets.values * self.root
        self.each = self.maker.training(self.scaled).swapaxes(0, 1)
        """P times each column of the targets, (l, columns, m)."""
        self.products = self.each @ self.scaled.T
        self.mix = self.targets.combinations(self.products)
        self.training = self.mix @ self.each
        single = np.array_equal(sample.groups, np.arange(len(sample)))
        self.blocks = None if single else Blocks(sample.groups)

    @cached_property
    def _fitted(self) -> list[np.ndarray]:
        """Zᵀ, (l, sources, m), for each set of sources whose β is fitted."""
        owns = [self.targets.first_source + sources for sources in self.family.fitted]
        roots = [np.linalg.cholesky(self.targets.normal(self.products, own)) for own in owns]
        return [np.linalg.inv(r) @ self.each[:, own] for r, own in zip(roots, owns, strict=True)]

    def _makers(self, wanted: np.ndarray | None = None) -> Iterator[tuple[int, slice, np.ndarray]]:
        """Each P (m, m), with the ridge and the choices of β that share it, if any is wanted."""
        fixed, everyone = len(self.family.fixed), np.arange(len(self.sample))
        wanted = np.ones(self.family.shape, bool) if wanted is None else wanted
        for ridge in np.flatnonzero(wanted.any(axis=1)).tolist():
            maker = self.maker.rows(ridge, everyone)
            if wanted[ridge, :fixed].any():
                yield ridge, slice(fixed), maker
            for place, z in enumerate(self._fitted, fixed):
                if wanted[ridge, place]:
                    yield ridge, slice(place, place + 1), maker - np.dot(z[ridge].T, z[ridge])

    @cached_property
    def _one_out(self) -> np.ndarray:
        """Every candidate's residuals, times the roots of the weights, (l, n, m)."""
        if self.blocks is None:
            slack = self.maker.slack[:, None].repeat(self.family.shape[1], axis=1)
            for place, z in enumerate(self._fitted, len(self.family.fixed)):
                slack[:, place] -= (z * z).sum(axis=1)
            return self.training / slack
        residuals = np.empty_like(self.training)
        for ridge, which, maker in self._makers():
            residuals[ridge, which] = self.blocks.one_out(maker, self.training[ridge, which])
        return residuals

    def _two_out(self, maker: np.ndarray, training: np.ndarray) -> np.ndarray:
        return (self.blocks.two_out if self.blocks else rows_two_out)(maker, training)

    def risks(self) -> np.ndarray:
        residuals = self._one_out
        if self.family.clip < np.inf:
            targets, reach = self.mix @ self.scaled, self.family.clip * self.root
            residuals = targets - (targets - residuals).clip(-reach, reach)
        return np.vecdot(residuals, residuals) / len(self.sample)

    def coefs(self, mix: np.ndarray) -> np.ndarray:
        """g's coefficients at each ridge, (l, ·), for that ridge's combination (l, columns)."""
        along = mix @ (self.scaled @ self.maker.vectors)
        along /= self.spectrum + self.family.alphas[:, None]
        return along[:, : self.loadings.shape[1]] @ self.loadings.T

    def term(self, weights: np.ndarray) -> Term:
        mix = (weights[..., None] * self.mix).sum(axis=1)
        coef, total = self.coefs(mix).sum(axis=0), mix.sum(axis=0)
        intercept = total @ self.targets.means - self.centre @ coef
        return Term(self.family, coef, intercept, total @ self.targets.slopes)

    def risks_without(self) -> np.ndarray:
        sample = self.sample
        totals = np.empty((len(sample.group_weights), *self.family.shape))
        for ridge, which, maker in self._makers():
            residuals = self._two_out(maker, self.training[ridge, which])
            residuals[:, sample.groups, np.arange(len(sample))] = 0
            totals[:, ridge, which] = np.vecdot(residuals, residuals).T
        return totals / (len(sample) - sample.group_weights)[:, None, None]

    def one_out(self, weights: np.ndarray) -> np.ndarray:
        return np.einsum("mln,lnm->m", weights[self.sample.groups], self._one_out) / self.root

    def two_out(self, weights: np.ndarray) -> np.ndarray:
        total = np.zeros((len(weights), len(self.sample)))
        for ridge, which, maker in self._makers(weights.max(axis=0) > NEGLIGIBLE):
            residuals = self._two_out(maker, self.training[ridge, which])
            residuals *= weights[self.sample.groups, ridge, which].T[:, None]
            total += residuals.sum(axis=0)
        return total / self.root
