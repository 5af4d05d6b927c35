"""The ways in which a statement can be held against a table of cells."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from htl_stability.arguments import ROUNDING
from htl_stability.theory.setting import Array, Bound, Setting

Cells = dict[str, np.ndarray]
"""The columns of a table with a row for each (population, m, λ, C)."""

STAKES = np.append(0.5 ** np.arange(1, 16), [0.75, 0.9])


@dataclass(frozen=True)
class Comparison:
    """A measurement and its bound in each cell. The bound is NaN where its conditions fail."""

    measured: Array
    bound: Array
    se: Array
    cases: Array
    beyond: Callable[[float], Array]
    """The cells that refute the bound, each wrongly with at most the given probability."""

    @property
    def ratio(self) -> Array:
        return self.relative(self.measured)

    def relative(self, values: Array) -> Array:
        """Values over the bound, with 0/0 = 0."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where((values == 0) & ~np.isnan(self.bound), 0, values / self.bound)


def _above(measured: Array, bound: Array) -> Array:
    return measured > bound + ROUNDING * np.abs(bound)


def mean_comparison(
    measured: Array, se: Array, bound: Array, count: Array, exact: Array, depth: Array
) -> Comparison:
    """A bound on an expectation, where no replicate can lie more than `depth` below the bound.

    A normal threshold fails on rare events and few replicates, so this bets against the bound.
    With y = (replicate − bound)/depth ≥ −1 and a stake c, the wealth Π(1 + cy) has mean at most 1
    if the bound holds, and log(1 + cy) ≥ cy + (c + log(1 − c))y². Markov's inequality and a union
    over the stakes then give a test that is valid at every sample size.
    """

    def beyond(level: float) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            mean = (measured - bound) / depth
            square = mean**2 + (se / depth) ** 2 * (count - 1)
            stakes = STAKES[:, None]
            wealth = count * (stakes * mean + (stakes + np.log1p(-stakes)) * square).max(axis=0)
        convincing = exact | (depth <= 0) | (wealth > math.log(len(STAKES) / level))
        return _above(measured, bound) & convincing

    return Comparison(measured, bound, se, count, beyond)


Check = Callable[[Cells, Setting], Comparison]


def on_average(quantity: str, bound: Bound, count: str = "replicates") -> Check:
    """E quantity ≤ bound, for a quantity that is never negative."""

    def check(cells: Cells, s: Setting) -> Comparison:
        limit, se = bound(s), cells[f"{quantity}_se"]
        return mean_comparison(cells[quantity], se, limit, cells[count], cells["exact"], limit)

    return check


def on_every_sample(largest: str, bound: Bound, *, strict: bool = False) -> Check:
    """The largest value on the audited samples is at most the bound, or strictly below it."""

    def check(cells: Cells, s: Setting) -> Comparison:
        measured, limit = cells[largest], bound(s)
        broken = measured >= limit if strict else _above(measured, limit)
        return Comparison(measured, limit, 0 * measured, cells["audited"], lambda _: broken)

    return check


def above_noise(check: Check, noise: Bound) -> Check:
    """For a difference computed with an absolute error: a smaller excess refutes nothing."""

    def lenient(cells: Cells, s: Setting) -> Comparison:
        found = check(cells, s)
        clear = found.measured > found.bound + noise(s)
        return replace(found, beyond=lambda level: found.beyond(level) & clear)

    return lenient


def with_probability(
    quantile: str,
    radius: Callable[[Setting, Array], Array],
    doubt: Callable[..., Array] | None = None,
) -> Check:
    """A size exceeds the radius with probability at most δ. `doubt` widens the sampled test."""

    def check(cells: Cells, s: Setting) -> Comparison:
        limit = radius(s, cells["delta"])
        floor = cells[f"{quantile}_floor"] - (doubt(cells, s) if doubt else 0)
        se, count = cells[f"{quantile}_se"], cells["kept"]
        return Comparison(cells[quantile], limit, se, count, lambda _: _above(floor, limit))

    return check


@dataclass(frozen=True)
class Order:
    """quantity = O(rate)."""

    quantity: str
    rate: Bound


def steady_rise(ratios: Array) -> float:
    """The factor by which ratios rise along a path; 1 if any step falls, or the rise levels off."""
    if len(ratios) < 3 or not (ratios > 0).all():
        return 1.0
    steps = np.diff(np.log(ratios))
    steady = steps.min() > 0 and steps[-1] >= steps.mean() / 2
    return float(ratios[-1] / ratios[0]) if steady else 1.0


@dataclass(frozen=True)
class Claim:
    """One row of claims.csv."""

    id: str
    statement: str
    conditions: str
    checks: tuple[Check, ...] = ()
    tails: tuple[Check, ...] = ()
    """Checks that need quantiles, which the search does not compute."""
    orders: tuple[Order, ...] = ()
