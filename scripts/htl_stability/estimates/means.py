"""From replicates to estimates with standard errors."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from htl_stability.engine import fields
from htl_stability.estimates.confidence import Z95
from htl_stability.records import Record

MEASURED = ("risk", "train_risk", "loo_risk", "shift", "gamma", "moment", "defect")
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
