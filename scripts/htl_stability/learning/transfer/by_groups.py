"""Solve a family on a small sample, leaving out every group and every pair of groups exactly.

Rows are multiplied by the roots of their weights, which makes the fit an unweighted one. A free
intercept is a direction that P removes entirely. Fitting β along with g subtracts ZZᵀ from P, where
Z = PF (FᵀPF)^(−1/2) and F holds the sources.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from htl_stability.learning.kernels import eigenpairs
from htl_stability.learning.leave_out import ResidualMaker, blocks, without_two
from htl_stability.learning.transfer.blocks import Blocks
from htl_stability.learning.transfer.family import Family, Targets, Term
from htl_stability.learning.transfer.sample import Sample

NEGLIGIBLE = 1e-9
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
        self.blocks = None if len(sample.group_weights) == len(sample) else Blocks(sample.groups)

    @cached_property
    def _fitted(self) -> list[np.ndarray]:
        """Zᵀ, (l, sources, m), for each set of sources whose β is fitted."""
        owns = [self.targets.first_source + sources for sources in self.family.fitted]
        roots = [np.linalg.cholesky(self.targets.normal(self.products, own)) for own in owns]
        return [np.linalg.inv(r) @ self.each[:, own] for r, own in zip(roots, owns, strict=True)]

    def _makers(self, ridge: int, rows: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """These rows of each P at one ridge, with the choices of β that share it."""
        maker, fixed = self.maker.rows(ridge, rows), len(self.family.fixed)
        yield slice(fixed), maker
        for place, z in enumerate(self._fitted, fixed):
            yield slice(place, place + 1), maker - np.dot(z[ridge].T[rows], z[ridge])

    @cached_property
    def _slack(self) -> np.ndarray:
        """Every candidate's P_jj, (l, n, m)."""
        slack = self.maker.slack[:, None].repeat(self.family.shape[1], axis=1)
        for place, z in enumerate(self._fitted, len(self.family.fixed)):
            slack[:, place] -= (z * z).sum(axis=1)
        return slack

    @cached_property
    def _one_out(self) -> np.ndarray:
        """Every candidate's residuals, times the roots of the weights, (l, n, m)."""
        if self.blocks is None:
            return self.training / self._slack
        residuals = np.empty_like(self.training)
        for ridge, training in enumerate(self.training):
            for which, maker in self._makers(ridge, np.arange(len(self.sample))):
                residuals[ridge, which] = self.blocks.one_out(maker, training[which])
        return residuals

    def _two_out(self, ridge: int) -> Iterator[tuple[slice, slice, np.ndarray]]:
        """Some choices of β, some removed groups, and the residuals (choices, removed, m).

        They are those without the removed group and each row's own, and 0 in the removed group.
        """
        everyone, training = np.arange(len(self.sample)), self.training[ridge]
        if self.blocks:
            for which, maker in self._makers(ridge, everyone):
                residuals = self.blocks.two_out(maker, training[which])
                residuals[:, self.sample.groups, everyone] = 0
                yield which, slice(None), residuals
            return
        for removed in blocks(len(everyone), 2 * len(everyone)):
            own = everyone[: removed.stop - removed.start], everyone[removed]
            for which, cross in self._makers(ridge, everyone[removed]):
                slack, t = self._slack[ridge, which.start or 0], training[which]
                top, bottom = without_two(
                    cross, slack, t[:, None], slack[removed, None], t[:, removed, None]
                )
                bottom[own] = np.inf
                top /= bottom
                yield which, removed, top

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
        totals = np.empty((len(self.sample.group_weights), *self.family.shape))
        for ridge in range(len(self.family.alphas)):
            for which, removed, residuals in self._two_out(ridge):
                totals[removed, ridge, which] = np.vecdot(residuals, residuals).T
        return totals / (len(self.sample) - self.sample.group_weights)[:, None, None]

    def one_out(self, weights: np.ndarray) -> np.ndarray:
        return np.einsum("mln,lnm->m", weights[self.sample.groups], self._one_out) / self.root

    def two_out(self, weights: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        groups, total = self.sample.groups, np.zeros((len(weights), len(self.sample)))
        for ridge in np.flatnonzero((weights + abs(shifts)).max(axis=(0, 2)) > NEGLIGIBLE).tolist():
            own, shift = weights[groups, ridge].T.copy(), shifts[:, ridge].T
            for which, removed, residuals in self._two_out(ridge):
                total[removed] += np.einsum("cbm,cm->bm", residuals, own[which])
                total[removed] += np.einsum("cbm,cb->bm", residuals, shift[which, removed])
        total /= self.root
        total[groups, np.arange(len(groups))] = self.one_out(weights)
        return total
