"""The ways in which a statement can be held against a table of cells.

Each check finds a floor under the true value without looking at the bound, and refutes the bound
where the floor is above it. So a smaller bound never gets a kinder verdict.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from htl_stability.arguments import ROUNDING
from htl_stability.theory.setting import Array, Bound, Setting
from htl_stability.trial.betting import lower_limit

Cells = dict[str, np.ndarray]
"""The columns of a table with a row for each (population, m, λ, C)."""
MEANS = ("gamma", "moment", "shift", "loo_risk")
"""The quantities that a conjecture can be about."""
Floor = Callable[[float], Array]
"""Values that are each above the truth with at most the given probability."""


@dataclass(frozen=True)
class Comparison:
    """A measurement and its bound in each cell. The bound is NaN where its conditions fail."""

    measured: Array
    bound: Array
    se: Array
    cases: Array
    floor: Floor
    strict: bool = False
    """Whether reaching the bound already breaks it."""

    def beyond(self, level: float) -> Array:
        """The cells that refute the bound, each wrongly with at most this probability."""
        if self.strict:
            return self.floor(level) >= self.bound
        return self.floor(level) > self.bound * (1 + ROUNDING * np.sign(self.bound))

    def within(self, error: Array) -> "Comparison":
        """For a measurement with this much rounding error: a smaller excess refutes nothing."""
        measured = np.where(np.abs(self.measured) <= error, 0, self.measured)
        return replace(self, measured=measured, floor=lambda level: self.floor(level) - error)

    @property
    def ratio(self) -> Array:
        return over(self.measured, self.bound)


def over(values: Array, bound: Array) -> Array:
    """Values over the bound. Where that is 0 or less, ∞ for a value above it and otherwise 0."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        ratio = np.where(bound <= 0, np.where(values > bound, np.inf, 0), values / bound)
    return np.where(np.isnan(values), np.nan, ratio)


def plain(cells: Cells, quantity: str) -> tuple[Array, Array, Array]:
    """The mean, error and count of the plain replicates, which alone a bet can be placed on."""
    name = f"{quantity}_plain" if f"{quantity}_plain" in cells else quantity
    count = cells["audited" if quantity == "squared_norm" else "replicates"]
    return cells[name], cells[f"{name}_se"], count


def mean_floor(
    mean: Array, se: Array, count: Array, exact: Array, least: Array | float = 0.0
) -> Floor:
    """For the mean of replicates that are never below `least`. An exact mean is its own floor."""

    def floor(level: float) -> Array:
        if exact.all():
            return mean
        return np.where(exact, mean, least + lower_limit(mean - least, se, count, level))

    return floor


def rounding(quantity: str, measured: Array, s: Setting) -> Array:
    """How far rounding can move V or V̄, which square a difference of two risks. Otherwise 0.

    A lone or repeated row costs a leave-one-out risk a relative error of about 1e-16/λ.
    """
    error = (1e-14 + 1e-15 / s.lam) * s.residual_bound**2 * quantity.startswith("moment")
    return error * (2 * np.sqrt(np.abs(measured)) + error)


Check = Callable[[Cells, Setting], Comparison]


def on_average(quantity: str, bound: Bound) -> Check:
    """E quantity ≤ bound, for a quantity that is never negative."""

    def check(cells: Cells, s: Setting) -> Comparison:
        mean, se, count = plain(cells, quantity)
        floor = mean_floor(mean, se, count, cells["exact"])
        found = Comparison(cells[quantity], bound(s), cells[f"{quantity}_se"], count, floor)
        return found.within(rounding(quantity, mean, s))

    return check


def between_exact_means(smaller: str, larger: str, factor: float = 1) -> Check:
    """E smaller ≤ factor · E larger, in the cells where both are known exactly."""

    def check(cells: Cells, s: Setting) -> Comparison:
        unknown = np.full(s.m.shape, np.nan)
        measured = cells.get(smaller, unknown)
        bound = np.where(cells["exact"], factor * cells.get(larger, unknown), np.nan)
        found = Comparison(measured, bound, 0 * measured, cells["replicates"], lambda _: measured)
        return found.within(rounding(smaller, measured, s))

    return check


def above_noise(check: Check, noise: Bound) -> Check:
    """For a difference of losses, which is computed with this absolute error."""
    return lambda cells, s: check(cells, s).within(noise(s))


def on_every_sample(largest: str, bound: Bound, *, strict: bool = False) -> Check:
    """The largest value on the audited samples is at most the bound, or strictly below it."""

    def check(cells: Cells, s: Setting) -> Comparison:
        seen = cells[largest]
        return Comparison(seen, bound(s), 0 * seen, cells["audited"], lambda _: seen, strict)

    return check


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
        return Comparison(cells[quantile], limit, se, count, lambda _: floor)

    return check


@dataclass(frozen=True)
class Order:
    """quantity = O(rate)."""

    quantity: str
    rate: Bound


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
