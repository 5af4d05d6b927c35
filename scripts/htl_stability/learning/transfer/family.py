"""A family of candidate models that one factorisation serves.

Every candidate is   f(x) = β·f′(x) + b + g(x),   where g is ridge regression on y − β·f′ in some
space. The ridge's residuals are linear in its target, so further values of β cost almost nothing.

Shapes: m rows, k sources, l ridges, n choices of β, f folds.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from htl_stability.learning.transfer.sample import Rows, Sample

SLOPE_RIDGE = 1e-6
"""The ridge on a fitted β, for a standardised source: just enough to define it in every fold."""
INFINITE = np.array([math.inf])


class Space(NamedTuple):
    """g(x) = columns(x)·coef."""

    columns: Callable[[Rows], np.ndarray]
    centres: Rows | None = None
    """Given for a kernel, whose columns are its values at these rows."""


def _no_columns(rows: Rows) -> np.ndarray:
    return np.empty((len(rows), 0))


NOTHING = Space(_no_columns)


@dataclass(frozen=True)
class Family:
    """The candidates (l, n): each of `alphas` with each row of `fixed`, then each of `fitted`."""

    space: Space
    alphas: np.ndarray
    """Ascending. The last may be ∞, for g = 0."""
    fixed: np.ndarray
    """Values of β, (·, k)."""
    fitted: Sequence[np.ndarray] = ()
    """Sets of sources, by position, whose β is fitted along with g."""
    intercept: bool = True
    """Whether b is fitted, without a penalty, or is 0."""
    clip: float = math.inf
    """The bound on |g|."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.alphas), len(self.fixed) + len(self.fitted)


class Targets:
    """The columns of which every candidate's target is a combination.

    They are y − β·f′ for each fixed β, and if any β is fitted, y and the standardised sources.
    """

    def __init__(self, family: Family, sample: Sample) -> None:
        self.family, self.first_source = family, len(family.fixed) + 1
        self.slopes = family.fixed
        """The β that each column takes off y."""
        has_y = np.ones(len(family.fixed))
        if family.fitted:
            count = sample.rows.sources.shape[1]
            standardise = -np.diag(1 / sample.source_scaler.spread)
            self.slopes = np.vstack([family.fixed, np.zeros(count), standardise])
            has_y = np.r_[has_y, 1, np.zeros(count)]
        values = has_y[:, None] * sample.y - self.slopes @ sample.rows.sources.T
        self.means = values @ sample.shares * family.intercept
        self.values = values - self.means[:, None]
        """(columns, m), centred if there is an intercept."""

    def combinations(self, products: np.ndarray) -> np.ndarray:
        """Each candidate's target, (l, n, columns), given the columns' products uᵀPv at each α."""
        count, y = len(self.family.fixed), self.first_source - 1
        mix = np.zeros((*self.family.shape, len(self.values)))
        mix[:, :count, :count] = np.eye(count)
        for position, sources in enumerate(self.family.fitted, count):
            own = self.first_source + sources
            slopes = np.linalg.solve(self.normal(products, own), products[:, own, y, None])
            mix[:, position, y], mix[:, position, own] = 1, -slopes[..., 0]
        return mix

    @staticmethod
    def normal(products: np.ndarray, own: np.ndarray) -> np.ndarray:
        """FᵀPF and its ridge, for the sources in the columns `own`."""
        return products[:, own[:, None], own] + SLOPE_RIDGE * np.eye(len(own))


class Term(NamedTuple):
    """A weighted sum of one family's candidates."""

    family: Family
    coef: np.ndarray
    intercept: float
    slopes: np.ndarray

    def predict(self, rows: Rows) -> np.ndarray:
        values = rows.sources @ self.slopes + self.intercept
        if not self.coef.any():
            return values
        clip = self.family.clip
        return values + (self.family.space.columns(rows) @ self.coef).clip(-clip, clip)


class Solver(Protocol):
    """A family fitted to a sample. Of what is left out, only `risks` allows for a finite clip."""

    def risks(self) -> np.ndarray:
        """Each candidate's risk with one fold left out at a time, (l, n)."""

    def term(self, weights: np.ndarray) -> Term:
        """The candidates fitted to all rows, and summed with these weights (l, n)."""

    def risks_without(self) -> np.ndarray:
        """`risks` of the sample without each fold, (f, l, n)."""

    def one_out(self, weights: np.ndarray) -> np.ndarray:
        """Each row's residuals without its fold, summed with that fold's weights (f, l, n)."""

    def two_out(self, weights: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        """The same without each other fold too, whose `shifts` are added to the weights, (f, m).

        At a row's own fold it is `one_out`.
        """
