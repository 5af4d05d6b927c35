"""Try an O(·) statement along paths of cells.

O(f) and O(f/1000) are one statement, so only the growth of measured/rate along a path can count,
and a smaller rate is one that falls faster. Every condition below asks for a later ratio to be
large beside an earlier one, and none forbids a fall on the way. So a rate that falls faster is
refuted too, and so is one that wobbles as it does.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from htl_stability.theory.setting import Array, Setting
from htl_stability.trial.checks import Cells, Order, over, rounding

TENFOLD = 10
FEWEST_STEPS = 3


def lasting_rise(ratios: Array) -> float:
    """The factor by which the ratio has risen at the end of a path, or 1 if it has stopped rising.

    The rise must pass through one of the last steps, which is above where it starts and below the
    end. Both legs must gain at least half the pace, on a log scale, of a tenfold rise over the
    whole path. So a ratio that levels off, or jumps once, or dips once and recovers, has no rise.
    """
    last, rise = len(ratios) - 1, 1.0
    usable = (ratios > 0) & (ratios < np.inf)
    if len(ratios) < FEWEST_STEPS or not usable[last]:
        return rise
    logs = np.log(np.where(usable, ratios, np.nan))
    pace = np.log(TENFOLD) / (2 * last)
    for late in range(max(last - max(last // 3, 2), 1), last):
        start = np.fmin.reduce(logs[:late])
        if logs[late] - start >= pace and logs[last] - logs[late] >= pace * (last - late):
            rise = max(rise, float(np.exp(min(logs[last] - start, 700))))
    return rise


class Walk(NamedTuple):
    """One rate along one path."""

    path: str
    cells: Cells
    steps: Array
    """The rows of `cells` that meet the rate's conditions."""
    ratios: Array
    errors: Array
    rise: float
    """At least TENFOLD if the path refutes the rate."""


def _ratios(order: Order, cells: Cells) -> tuple[Array, Array, Array]:
    """The measurement, its lower confidence limit and its standard error, each over the rate."""
    s, values = Setting.of(cells), cells[order.quantity]
    rate, clear = order.rate(s), values > rounding(order.quantity, values, s)
    floor = cells.get(f"{order.quantity}_floor", values)
    se = cells.get(f"{order.quantity}_se", 0 * values)
    return over(values * clear, rate), over(floor * clear, rate), over(se, rate)


def _constants(order: Order, tame: Cells) -> dict[float, float]:
    """For each C, the largest ratio among the tamest cells that meet the rate's conditions."""
    ratios, wildness, constants = _ratios(order, tame)[0], tame["m"] / tame["lambda"], {}
    for clip in np.unique(tame["clip"]):
        met = (tame["clip"] == clip) & (ratios > 0) & (ratios < np.inf)
        if met.any():
            constants[clip] = float(ratios[met & (wildness == wildness[met].min())].max())
    return constants


def walks(order: Order, cells: Cells, tame: Cells) -> Iterator[Walk]:
    """The rate along each path that meets its conditions for long enough to say anything.

    The cells have A = 1, and those that share a `path` are its steps, in order. A `short` path may
    end before a transient does, and may be sampled. Its rise counts only as far as the `_floor` of
    its last step gets above the constant that the rate needs on the exact `tame` cells.
    """
    if order.quantity not in cells or not len(cells["m"]):
        return
    (ratios, floors, errors), constants = _ratios(order, cells), _constants(order, tame)
    rows: dict[str, list[int]] = {}
    for row in np.flatnonzero(~np.isnan(ratios)).tolist():
        rows.setdefault(str(cells["path"][row]), []).append(row)
    for path, steps in rows.items():
        rise, end = lasting_rise(ratios[steps]), steps[-1]
        if cells["short"][end]:
            constant = constants.get(cells["clip"][end], math.inf)
            rise = max(1.0, min(rise, float(floors[end]) / constant))
        if np.isinf(floors[steps]).any():  # no constant lifts a rate of 0 to a positive value
            rise = math.inf
        if len(steps) >= FEWEST_STEPS or rise == math.inf:
            yield Walk(path, cells, np.array(steps), ratios[steps], errors[steps], rise)
