"""The labelled rows that a method learns from, and how they are left out.

A *group* is a set of rows that are not independent; most groups are one row. A *fold* is what is
left out at a time: one group in a small sample, and a tenth of the groups in a large one.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from htl_stability.learning.columns import differ
from htl_stability.learning.transfer.copies import copies, linked

EXACT_ROWS = 1000
"""Up to this m every group is left out in turn. Beyond it time and memory are linear in m."""
BLOCK_NUMBERS = 2 * 10**7
"""The most numbers that leaving out every pair of groups may take. Only a huge group among many
small ones needs more."""
FOLDS, WIDE_FOLDS = 10, 4
"""How many folds a large sample has, and one that also has over EXACT_ROWS features."""
ALPHAS = 10 ** np.arange(-5, 3.1, 0.5)
"""The ridges α = mλ from which a single ridge regression picks, unless the study gives a grid."""


@dataclass(frozen=True)
class Rows:
    """What is known of some rows without their targets."""

    features: np.ndarray
    """(rows, d), unscaled. d may be 0."""
    sources: np.ndarray
    """The existing models' predictions, (rows, k). k may be 0."""
    points: np.ndarray | None = None
    """The rows in the unit ball, if a study has put them there already."""

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, which: np.ndarray | slice) -> "Rows":
        points = None if self.points is None else self.points[which]
        return Rows(self.features[which], self.sources[which], points)


class Scaler:
    """Centres columns and divides them by their standard deviation. Constant ones become 0."""

    def __init__(self, columns: np.ndarray, shares: np.ndarray) -> None:
        self.low, self.high = columns.min(axis=0), columns.max(axis=0)
        self.varying = differ(self.low, self.high)
        self.mean = shares @ columns
        self.spread = np.where(self.varying, np.sqrt(shares @ (columns - self.mean) ** 2), np.inf)

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        return (columns - self.mean) / self.spread


def counted(weights: np.ndarray) -> np.ndarray:
    """The rows whose weight is not 0, nor so small beside the largest that rounding loses it."""
    return np.flatnonzero(weights > 1e-12 * weights.max())


def _numbered(groups: np.ndarray) -> np.ndarray:
    _, first, codes = np.unique(groups, return_index=True, return_inverse=True)
    return first.argsort().argsort()[codes]


@dataclass(frozen=True)
class Sample:
    """m rows with targets. `of` makes one from a table."""

    rows: Rows
    y: np.ndarray
    weights: np.ndarray
    """Positive, with mean 1."""
    groups: np.ndarray
    """Each row's group. They are numbered from 0 in the order of their first rows."""
    limits: tuple[float, float] | None = None
    """The lower and the higher value of a target with two classes."""
    alphas: np.ndarray = field(default_factory=ALPHAS.copy)
    clip: float = math.inf
    """Algorithm 1's C."""

    @classmethod
    def of(
        cls,
        rows: Rows,
        y: np.ndarray,
        weights: np.ndarray | None = None,
        groups: np.ndarray | None = None,
    ) -> tuple[Self, np.ndarray]:
        """The sample of a table, and the position in the table of each of its rows.

        Rows that are not `counted` are dropped. Copies become one row that has all their weight.
        """
        weights = np.ones(len(y)) if weights is None else weights / weights.max()
        used = counted(weights)
        first = copies(rows.features[used], rows.sources[used], y[used])
        distinct = np.flatnonzero(first == np.arange(len(used)))
        groups = (
            np.arange(len(distinct)) if groups is None else linked(groups[used], first)[distinct]
        )
        weights, kept = np.bincount(first, weights[used])[distinct], used[distinct]
        rows = rows if len(kept) == len(y) else rows[kept]
        return replace(cls.independent_rows(rows, y[kept], weights), groups=_numbered(groups)), kept

    @classmethod
    def independent_rows(cls, rows: Rows, y: np.ndarray, weights: np.ndarray) -> Self:
        """The sample in which every row is a group, even if it equals another."""
        values = np.unique(y)
        limits = (float(values[0]), float(values[1])) if len(values) == 2 else None
        # A few rows may all be of one class. Sources that look like its probability give that away.
        if (
            values.tolist() in ([0], [1])
            and rows.sources.size
            and (abs(rows.sources - 0.5) < 1).all()
        ):
            limits = 0.0, 1.0
        return cls(rows, y, weights / weights.mean(), np.arange(len(y)), limits)

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, which: np.ndarray) -> Self:
        weights, groups = self.weights[which], _numbered(self.groups[which])
        weights = weights / weights.mean()
        return replace(self, rows=self.rows[which], y=self.y[which], weights=weights, groups=groups)

    @cached_property
    def shares(self) -> np.ndarray:
        return self.weights / len(self)

    @cached_property
    def group_weights(self) -> np.ndarray:
        return np.bincount(self.groups, self.weights)

    @cached_property
    def independent(self) -> float:
        """Kish's count of equally weighted independent rows that are worth as much as these."""
        return float(len(self) ** 2 / (self.group_weights @ self.group_weights))

    @property
    def can_nest(self) -> bool:
        """Nesting leaves out two groups, and needs one more to learn from."""
        return len(self.group_weights) >= 3

    @cached_property
    def variance(self) -> float:
        return float(self.shares @ (self.y - self.shares @ self.y) ** 2)

    @cached_property
    def is_small(self) -> bool:
        """Whether every group can be left out in turn."""
        sizes = np.bincount(self.groups)
        return len(self) <= EXACT_ROWS and len(sizes) * int(sizes @ sizes) <= BLOCK_NUMBERS

    @cached_property
    def folds(self) -> np.ndarray:
        """Each row's fold. Groups are shuffled, and dealt out from the largest down."""
        sizes = np.bincount(self.groups)
        count = FOLDS if self.rows.features.shape[1] <= EXACT_ROWS else WIDE_FOLDS
        if self.is_small or len(sizes) <= count:
            return self.groups
        order = np.lexsort([np.random.default_rng(0).random(len(sizes)), -sizes])
        return (order.argsort() % count)[self.groups]

    @cached_property
    def feature_scaler(self) -> Scaler:
        return Scaler(self.rows.features, self.shares)

    @cached_property
    def source_scaler(self) -> Scaler:
        return Scaler(self.rows.sources, self.shares)

    def points(self, rows: Rows) -> np.ndarray:
        """Algorithm 1's x: the study's, or else standardised features and a 1, scaled down."""
        if rows.points is not None:
            return rows.points
        points = np.column_stack([self.feature_scaler(rows.features), np.ones(len(rows))])
        return points / math.sqrt(self.feature_scaler.varying.sum() + 1)
