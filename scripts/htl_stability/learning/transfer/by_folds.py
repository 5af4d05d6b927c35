"""Solve a family on a large sample, in time and memory that are linear in its rows.

Write z for a row's columns in the space, then its targets, then a 1. One pass over the rows gives
each fold's Gram matrix Σ w zzᵀ. Any candidate's residual is z·v for some vector v, so fitting it
to some folds and scoring it on another needs only those matrices. A kernel is replaced by its
projection on the centres (Nyström's method).
"""

import itertools
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from htl_stability.learning.kernels import eigenpairs
from htl_stability.learning.transfer.family import Family, Targets, Term
from htl_stability.learning.transfer.sample import Sample

CHUNK = 2048
"""Rows at a time."""


class ByFolds:
    """The `Solver` for a few large folds."""

    def __init__(self, family: Family, sample: Sample) -> None:
        self.family, self.sample, self.targets = family, sample, Targets(family, sample)
        self.count = sample.folds.max() + 1
        self.whitening = None
        if family.space.centres is not None:
            vectors, spectrum = eigenpairs(family.space.columns(family.space.centres))
            kept = spectrum > 1e-10 * spectrum[-1]
            self.whitening = vectors[:, kept] / np.sqrt(spectrum[kept])
        grams: dict[int, np.ndarray] = {}
        for fold, rows, columns in self._chunks():
            columns = columns if self.whitening is None else columns @ self.whitening
            z = np.column_stack([columns, self.targets.values[:, rows].T, np.ones(len(rows))])
            z *= np.sqrt(sample.weights[rows, None])
            grams[fold] = grams.get(fold, 0) + z.T @ z
        self.grams, self.width = list(grams.values()), columns.shape[1]
        self.fold_weights = np.bincount(sample.folds, sample.weights)

    def _chunks(self) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        for fold in range(self.count):
            members = np.flatnonzero(self.sample.folds == fold)
            for rows in np.split(members, range(CHUNK, len(members), CHUNK)):
                yield fold, rows, self.family.space.columns(self.sample.rows[rows])

    def _fit(self, *without: int) -> np.ndarray:
        """v for every candidate, (l, n, ·), fitted to all folds but these."""
        gram = np.zeros_like(self.grams[0])
        for fold in sorted(set(range(self.count)) - set(without)):
            gram += self.grams[fold]
        means, d = gram[-1, :-1] / gram[-1, -1] * self.family.intercept, self.width
        gram = gram[:-1, :-1] - np.outer(means, gram[-1, :-1])
        vectors, spectrum = eigenpairs(gram[:d, :d])
        along = gram[d:, :d] @ vectors
        shrunk = along / (spectrum + self.family.alphas[:, None, None])
        mix = self.targets.combinations(gram[d:, d:] - shrunk @ along.T)
        v = np.concatenate([-(mix @ shrunk) @ vectors.T, mix], axis=-1)
        return np.concatenate([v, -(v @ means)[..., None]], axis=-1)

    def _loss(self, v: np.ndarray, fold: int) -> np.ndarray:
        return np.maximum(np.vecdot(v @ self.grams[fold], v), 0)

    def _parts(self, v: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """g's coefficients, the combination of the targets and the intercept, for v (..., ·)."""
        coef = -v[..., : self.width]
        coef = coef if self.whitening is None else coef @ self.whitening.T
        return coef, v[..., self.width : -1], -v[..., -1]

    @cached_property
    def _without_one(self) -> list[np.ndarray]:
        return [self._fit(fold) for fold in range(self.count)]

    @cached_property
    def _without_two(self) -> np.ndarray:
        """(f, f, l, n, ·), with `_without_one` on the diagonal."""
        v = np.array([self._without_one] * self.count)
        for a, b in itertools.combinations(range(self.count), 2):
            v[a, b] = v[b, a] = self._fit(a, b)
        return v

    def risks(self) -> np.ndarray:
        losses = [self._loss(v, fold) for fold, v in enumerate(self._without_one)]
        return np.sum(losses, axis=0) / len(self.sample)

    def term(self, weights: np.ndarray) -> Term:
        coef, mix, intercept = self._parts(np.tensordot(weights, self._fit()))
        intercept = intercept + mix @ self.targets.means
        return Term(self.family, coef, float(intercept), mix @ self.targets.slopes)

    def risks_without(self) -> np.ndarray:
        totals = np.zeros((self.count, *self.family.shape))
        for removed, scored in itertools.permutations(range(self.count), 2):
            totals[removed] += self._loss(self._without_two[removed, scored], scored)
        return totals / (len(self.sample) - self.fold_weights)[:, None, None]

    def one_out(self, weights: np.ndarray) -> np.ndarray:
        return self.two_out(weights, 0 * weights)[self.sample.folds, np.arange(len(self.sample))]

    def two_out(self, weights: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        residuals = np.zeros((self.count, len(self.sample)))
        pairs = weights[:, None] + shifts * (1 - np.eye(self.count))[..., None, None]
        coef, mix, intercept = self._parts(np.einsum("abln,ablnz->abz", pairs, self._without_two))
        for fold, rows, columns in self._chunks():
            targets = mix[fold] @ self.targets.values[:, rows]
            residuals[:, rows] = targets - coef[fold] @ columns.T - intercept[fold, :, None]
        return residuals
