"""The mean of V̂, and the coverage and width of the intervals, for one population and m.

V̂ is as heavy-tailed as V, so drawn samples come from both strata of `engine.tilt`.
"""

import itertools
import math
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from htl_stability.arguments import ROUNDING
from htl_stability.engine.coverage import Intervals
from htl_stability.engine.empirical import EVERY_ROW, Averaged
from htl_stability.engine.expansion import Expansion
from htl_stability.engine.fits import Fits
from htl_stability.engine.samples import Drawn, Enumerated
from htl_stability.engine.simulation import observed, one_blas_thread
from htl_stability.engine.tilt import Tilted
from htl_stability.estimates.tally import Tally, stratified
from htl_stability.estimates.weighted import CARRIED, UNSEEN
from htl_stability.records import Record

INTERVALS = ("", "wald_", "picked_", "picked_wald_")
"""The prefixes of `coverage` and `width`."""
NAMES = (
    "moment_empirical",
    *(prefix + name for prefix in INTERVALS for name in ("coverage", "width")),
)
PRECISION = 0.03
"""Replicates are added until the mean of V̂ has this relative standard error, or they run out."""
PIECE = 1024


def scores(record: Record) -> Record:
    """NAMES for each replicate of `Intervals`. A width is relative to the true risk."""
    found = {"moment_empirical": record["moment_empirical"]}
    for prefix in INTERVALS:
        risk = record[prefix.removesuffix("wald_") + "risk"]
        low, high = record[f"{prefix}low"], record[f"{prefix}high"]
        slack = ROUNDING * risk
        found[f"{prefix}coverage"] = (low - slack <= risk) & (risk <= high + slack)
        found[f"{prefix}width"] = (high - low) / np.where(risk > 0, risk, np.inf)
    return found


def _tally(values: Record, weights: np.ndarray) -> Tally:
    stacked = np.stack(np.broadcast_arrays(*values.values()), axis=1)
    return Tally.of(stacked * weights[:, None, None, None], weights)


def _columns(means: np.ndarray, errors: np.ndarray) -> Record:
    """NAME and NAME_se, with V̄ after NAMES."""
    columns = {}
    for name, mean, se in zip((*NAMES, "moment_averaged"), means, errors, strict=True):
        columns[name], columns[f"{name}_se"] = mean, se
    return columns


def exact_columns(intervals: Intervals, m: int, lambdas: np.ndarray, threads: int = 1) -> Record:
    """The columns (lambdas, clips) from every possible sample."""
    sampler = Enumerated(intervals.population, m)
    count, observers = len(sampler.probabilities), (intervals, Averaged(intervals.clips))

    def tally(first: int) -> Tally:
        last = min(first + PIECE, count)
        record = observed(sampler, lambdas, observers, range(first, last), threads)
        values = scores(record) | {"moment_averaged": record["moment_averaged"]}
        return _tally(values, sampler.probabilities[first:last])

    whole = reduce(add, map(tally, range(0, count, PIECE)))
    means = whole.total / whole.mass
    about = {"moment_empirical_unresolved": False, "coverage_replicates": count}
    return _columns(means, 0 * means) | {name: np.array(value) for name, value in about.items()}


@dataclass(frozen=True)
class _Weight:
    tilted: Tilted
    replicates: float = math.inf

    def observe(self, fits: Fits) -> Record:
        return {"weight": self.tilted.weights(fits.samples)[0]}

    def finish(self, seen: Record) -> Record:
        return seen


def drawn_columns(
    intervals: Intervals,
    m: int,
    lambdas: np.ndarray,
    seed: int,
    steps: list[int],
    threads: int = 1,
) -> Record:
    """The columns (lambdas, clips) from the first of `steps` replicates a stratum that will do."""
    with one_blas_thread():
        tilted = Tilted(Expansion(intervals.population, m, lambdas, intervals.clips), seed)
    samplers, observers = (
        (Drawn(intervals.population, m, seed), tilted),
        (intervals, _Weight(tilted)),
    )
    tallies: list[list[Tally]] = [[], []]
    for first, last in itertools.pairwise([0, *steps]):
        for sampler, pieces in zip(samplers, tallies, strict=True):
            record = observed(sampler, lambdas, observers, range(first, last), threads)
            pieces.append(_tally(scores(record), record["weight"]))
        means, variances, peaks = stratified([reduce(add, pieces) for pieces in tallies])
        # An interval that has not missed yet may still miss.
        shares = np.char.endswith(NAMES, "coverage")
        peaks[shares] = np.maximum(peaks[shares], 1 / (2 * last))
        errors = np.sqrt(variances + UNSEEN * peaks**2)
        noise = (ROUNDING * intervals.population.source_risk) ** 2
        if (errors[0] <= PRECISION * means[0] + noise).all():
            break
    if m > EVERY_ROW:  # picking is then nested on a few rows only, unlike in `fit`
        picked = np.char.startswith(NAMES, "picked_")
        means[picked] = errors[picked] = np.nan
    unknown = np.full_like(means[:1], np.nan)
    return _columns(np.vstack([means, unknown]), np.vstack([errors, unknown])) | {
        "moment_empirical_unresolved": peaks[0] > CARRIED * means[0] + noise,
        "coverage_replicates": np.array(2 * last),
    }
