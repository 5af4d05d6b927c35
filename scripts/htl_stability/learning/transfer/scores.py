"""From predictions on rows that were left out to risks, paired gains and their intervals."""

import itertools
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from htl_stability.learning import intervals
from htl_stability.learning.transfer.sample import Sample

REFERENCE = "weighted"
"""The method with which the others are compared."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def group_losses(sample: Sample, predictions: np.ndarray) -> np.ndarray:
    """Each group's mean loss, (folds, groups), for predictions (folds, m)."""
    losses = sample.weights * (sample.y - predictions) ** 2
    return np.array([np.bincount(sample.groups, each) for each in losses]) / sample.group_weights


def estimate(sample: Sample, losses: np.ndarray, level: float, *, paired: bool = False) -> Estimate:
    """The mean of `group_losses`, or of the difference of two methods', with its interval.

    A single row of losses is taken for those of a model that never saw any of the sample.
    """
    weights = sample.group_weights
    folds = np.zeros(len(weights), int)
    if len(losses) > 1:
        folds[sample.groups] = sample.folds
    one_out, shares = losses[folds, np.arange(len(weights))], weights / weights.sum()
    mean = shares @ one_out
    if len(losses) == len(weights):
        moment = intervals.moment_bound(one_out, losses, weights=weights)
    else:  # leaving out a fold changes a loss by about as much as all its groups would, one by one
        moment = shares**2 @ ((one_out - mean) ** 2 + ((losses - one_out) ** 2).sum(axis=0))
    interval = intervals.difference_interval if paired else intervals.risk_interval
    low, high = interval(mean, moment, intervals.degrees_of_freedom(one_out, weights), level)
    return Estimate(float(mean), float(low), float(high))


def comparison(
    sample: Sample, predictions: Mapping[str, np.ndarray], level: float
) -> list[dict[str, str | float]]:
    """A row of methods.csv for each method's predictions (folds, m), as `Fitted.two_out` gives."""
    reference, rows = group_losses(sample, predictions[REFERENCE]), []
    for method, values in predictions.items():
        losses = group_losses(sample, values)
        row: dict[str, str | float] = {"method": method}
        for name, found in (
            ("risk", estimate(sample, losses, level)),
            ("gain", estimate(sample, losses - reference, level, paired=True)),
        ):
            row |= {name: found.value, f"{name}_low": found.low, f"{name}_high": found.high}
        if sample.limits and len(np.unique(sample.y)) == 2:
            folds = sample.folds if len(values) > 1 else 0
            one_out = values[folds, np.arange(len(sample))]
            row["error_rate"] = float(sample.shares @ wrong(one_out, sample.y, sample.limits))
            row["auc"] = auc(sample, values)
        rows.append(row)
    return rows


def wrong(predictions: np.ndarray, y: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    """1 where a prediction is nearer to the other class, and ½ where it is midway."""
    middle = sum(limits) / 2
    lean = np.round((predictions - middle) / (limits[1] - limits[0]), 12)
    return (1 - np.sign(lean) * np.sign(y - middle)) / 2


def auc(sample: Sample, predictions: np.ndarray) -> float:
    """The chance that a positive row scores above a negative one. A tie counts half.

    Both rows of a pair are scored by the model that saw neither. Ranking predictions from different
    models would not do: leaving out a positive row lowers them all, so a mere mean would score 0.
    """
    scores = np.round((predictions - sample.y.min()) / np.ptp(sample.y), 10)
    folds = sample.folds if len(scores) > 1 else np.zeros(len(sample), int)
    high, low = (np.flatnonzero(sample.y == value) for value in (sample.y.max(), sample.y.min()))
    weights = sample.weights
    if sample.is_small:
        signs = np.sign(scores[np.ix_(folds[low], high)].T - scores[np.ix_(folds[high], low)])
        above = weights[high] @ (1 + signs) @ weights[low] / 2
    else:
        above = 0
        for a, b in itertools.product(range(len(scores)), repeat=2):
            ups, downs = high[folds[high] == a], low[folds[low] == b]
            downs = downs[scores[a, downs].argsort()]
            below = np.append(0, weights[downs].cumsum())
            for side in ("left", "right"):
                above += (
                    weights[ups] @ below[scores[a, downs].searchsorted(scores[b, ups], side)] / 2
                )
    return float(above / (weights[high].sum() * weights[low].sum()))


def half_width(sample: Sample, held_out: np.ndarray, level: float) -> float:
    """How far a share `level` of new targets is from its prediction, by held-out predictions.

    It is the conformal quantile of their errors, which counts the new row as one more. With too few
    rows to show that quantile, it is the largest error or Student's half-width, whichever is more.
    """
    from scipy.special import stdtrit  # slower to import than most fits are to run

    errors = np.abs(sample.y - held_out)
    order, wanted = errors.argsort(), level * (1 + 1 / sample.independent) - 1e-12
    half = errors[order[sample.shares[order].cumsum()[:-1].searchsorted(wanted)]]
    if wanted > 1:
        student = stdtrit(max(sample.independent - 1, 1), (1 + level) / 2)
        half = max(half, student * np.sqrt(sample.shares @ errors**2))
    return float(half)


def around(
    sample: Sample, predictions: np.ndarray, half: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """The predictions ± half, within the range of a target with two classes."""
    low, high = sample.limits or (-np.inf, np.inf)
    return np.maximum(predictions - half, low), np.minimum(predictions + half, high)
