"""From replicates to estimates with standard errors."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from htl_stability.engine import fields
from htl_stability.estimates.confidence import Z95
from htl_stability.records import Record

MEASURED = ("risk", "train_risk", "loo_risk", "shift", "gamma", "moment", "defect")
GROUPS = 64
"""Replicate n is in group n mod GROUPS. Slopes get their intervals by leaving out groups."""
QUANTILE_SURPRISE = math.log(1e12)
"""A quantile's `floor` is wrong with probability 1e-12, which allows for the largest study."""


def derived(record: Record) -> Record:
    """Add the squared leave-one-out error, whose mean is V, and the defect D."""
    risk = record["risk"]
    return record | {
        "moment": (risk - record["loo_risk"]) ** 2,
        "defect": risk - record["train_risk"],
    }


def mean_and_se(
    values: np.ndarray, probabilities: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Over axis 0. With probabilities the mean is exact."""
    if probabilities is not None:
        mean = np.average(values, axis=0, weights=probabilities)
        return mean, 0 * np.abs(mean)
    return values.mean(axis=0), values.std(axis=0, ddof=1) / math.sqrt(len(values))


def averaged(record: Record, names: Iterable[str], probabilities: np.ndarray | None) -> Record:
    """NAME and NAME_se for each of the names."""
    result = {}
    for name in names:
        result[name], result[f"{name}_se"] = mean_and_se(record[name], probabilities)
    return result


def audit_summary(record: Record, probabilities: np.ndarray | None) -> Record:
    """The audit's maxima and means."""
    largest = {name: record[name].max(axis=0) for name in fields.LARGEST}
    count = {"audited": np.array(len(record["norm"]))}
    return largest | count | averaged(record, fields.AVERAGED, probabilities)


class Running:
    """Means and their errors over pieces of replicates, each but the last a multiple of GROUPS."""

    def __init__(self) -> None:
        self.count = 0
        self._mean, self._squares, self._groups = np.zeros(1), np.zeros(1), np.zeros(1)

    def add(self, record: Record) -> None:
        values = np.stack([record[name] for name in MEASURED], axis=1)
        mean, share = values.mean(axis=0), len(values) / (self.count + len(values))
        between = (mean - self._mean) ** 2 * self.count * share
        self._squares = self._squares + ((values - mean) ** 2).sum(axis=0) + between
        self._mean = self._mean + (mean - self._mean) * share
        padded = np.pad(values, [(0, -len(values) % GROUPS)] + [(0, 0)] * 3)
        self._groups = self._groups + padded.reshape(-1, GROUPS, *mean.shape).sum(axis=0)
        self.count += len(values)

    def summary(self) -> Record:
        errors = np.sqrt(self._squares / (self.count - 1) / self.count)
        means: Record = dict(zip(MEASURED, self._mean, strict=True))
        return means | {f"{name}_se": se for name, se in zip(MEASURED, errors, strict=True)}

    def jackknife(self, name: str) -> np.ndarray:
        """The means (lambdas, clips, groups) with each group left out in turn."""
        sums = np.moveaxis(self._groups[: self.count, MEASURED.index(name)], 0, -1)
        sizes = np.bincount(np.arange(self.count % GROUPS), minlength=GROUPS) + self.count // GROUPS
        rest = np.maximum(sums.sum(axis=-1, keepdims=True) - sums, 0)
        return rest / (self.count - sizes[: self.count])


def upper_quantiles(
    values: np.ndarray, deltas: Sequence[float], probabilities: np.ndarray | None
) -> Record:
    """The values (..., deltas) exceeded with probability at most δ, from values (replicates, ...).

    `_low` and `_high` are the order statistics of a 95% interval, NaN if the sample is too small.
    `_floor` is the order statistic that Bernstein's inequality puts below the true quantile.
    """
    values, delta = np.moveaxis(values, 0, -1), np.asarray(deltas)
    if probabilities is not None:
        order = np.argsort(-values, axis=-1)
        above = probabilities[order].cumsum(axis=-1)
        rank = np.stack([(above <= d * (1 + 1e-9)).sum(axis=-1) for d in delta], axis=-1)
        exact = np.take_along_axis(values, np.take_along_axis(order, rank, -1), -1)
        return {"": exact, "_se": 0 * exact, "_low": exact, "_high": exact, "_floor": exact}
    falling, count = -np.sort(-values, axis=-1), values.shape[-1]

    def at(rank: np.ndarray) -> np.ndarray:
        found = falling[..., np.clip(rank, 0, count - 1).astype(int)]
        return np.where((rank >= 0) & (rank < count), found, np.nan)

    centre = count * delta
    spread = np.sqrt(centre * (1 - delta))
    low, high = at(np.ceil(centre + Z95 * spread)), at(np.floor(centre - Z95 * spread) - 1)
    margin = spread * math.sqrt(2 * QUANTILE_SURPRISE) + 2 * QUANTILE_SURPRISE / 3
    return {
        "": at(np.floor(centre)),
        "_se": (high - low) / (2 * Z95),
        "_low": low,
        "_high": high,
        "_floor": at(np.ceil(centre + margin)),
    }


def tails(record: Record, deltas: Sequence[float], probabilities: np.ndarray | None) -> Record:
    """Upper quantiles of |R − R^loo|, |D| and |D − E D|."""
    defect = record["defect"]
    sizes = {
        "loo_gap": np.sqrt(record["moment"]),
        "defect_size": np.abs(defect),
        "defect_spread": np.abs(defect - np.average(defect, axis=0, weights=probabilities)),
    }
    return {
        name + suffix: quantiles
        for name, values in sizes.items()
        for suffix, quantiles in upper_quantiles(values, deltas, probabilities).items()
    }
