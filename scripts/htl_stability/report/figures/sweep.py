"""γ and V along one axis under their bounds, which several kinds of figure share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from htl_stability.bounds import BOUNDS
from htl_stability.cache.evaluated import Evaluated
from htl_stability.estimates.bends import Bend
from htl_stability.estimates.tightness import over_moment
from htl_stability.report.figures.canvas import curves, footnote
from htl_stability.report.figures.content import (
    UNDEFINED,
    looseness,
    measured,
    near_one,
    over,
    pick,
    series,
    span,
    stacked,
)
from htl_stability.report.figures.style import SYMBOLS, Look
from htl_stability.report.formats import exponent
from htl_stability.theory.names import THEORIES

LETTERS = {"gamma": "γ", "moment": "V"}
ESTIMATES = {"empirical": "mean of V̂", "predicted": "two-term formula"}
"""They hug V, so they are shown as ratios to it."""
NEAR = 0.15
"""A measured exponent this near to a theory's is said to be it. The theories are 0.5 apart."""
WHY_LOWER = (
    "Where corrected lies below claimed, its constant is smaller or clipping has capped it. "
    "Its rate is the worse one, though only for λ < R′/C²."
)
ABOUT_RATIOS = (
    "The mean of V̂ bounds V̄, a close relative of V. The two-term formula is an approximation, "
    "not a bound."
)


def bounds_on(quantity: str, experiment: Evaluated | None = None) -> list[str]:
    """The names of the bounds on γ or V in `BOUNDS`, then of the experiment's conjectures."""
    prefix = f"{quantity}_"
    ours = [name.removeprefix(prefix) for name in BOUNDS if name.startswith(prefix)]
    conjectures = experiment.about["conjectures"] if experiment else []
    return ours + [name for bounded, name in conjectures if bounded == quantity]


def ceiling(cells: pd.DataFrame, quantity: str) -> pd.Series:
    """The trivial bound: M for γ, and M² for V."""
    return cells["largest_loss"] ** (1 if quantity == "gamma" else 2)


def under_bounds(experiment: Evaluated, cells: pd.DataFrame, x: str, quantity: str) -> pd.DataFrame:
    """γ or V against x: measured, every bound and the trivial one. V brings the panel `ratio`."""
    cells = cells.sort_values(x, kind="stable")
    parts = [measured(quantity, "measured", cells, x, quantity)]
    for name in bounds_on(quantity, experiment):
        parts.append(series(quantity, name, cells[x], cells[f"{quantity}_{name}"]))
    parts.append(series(quantity, "ceiling", cells[x], ceiling(cells, quantity)))
    if quantity == "moment":
        ratios = over_moment(cells, ESTIMATES).assign(x=cells[x])
        parts += [measured("ratio", name, ratios, "x", name) for name in ESTIMATES]
    return stacked(parts)


def with_slopes(experiment: Evaluated, x: str, quantity: str) -> pd.DataFrame:
    """`under_bounds`, with the fitted slope of each curve, and of each theory's O(·) rate."""
    table = under_bounds(experiment, experiment.cells, x, quantity)
    fits = pick(experiment.table("slopes"), quantity=quantity, against=x).to_dict("records")
    fit = fits[0] if fits else {}
    columns = {
        "slope": {"measured": "slope"} | {t: f"{t}_bound" for t in THEORIES},
        "rate_slope": {t: t for t in THEORIES},
    } | {name: {"measured": name} for name in ("slope_se", *Bend._fields)}
    columns["slope_unresolved"] = {"measured": "unresolved"}
    for column, names in columns.items():
        table[column] = [fit.get(names.get(name, ""), np.nan) for name in table["series"]]
    return table.assign(experiment=experiment.name, title=experiment.title)


def fitted(table: pd.DataFrame, quantity: str) -> Mapping[Any, Any]:
    """The row that holds the slopes of the measured γ or V."""
    return pick(table, panel=quantity, series="measured").iloc[0].to_dict()


def follows(fit: Mapping[Any, Any], power: float) -> bool:
    """Is the curve straight, with about this exponent?"""
    trusted = fit["slope_se"] <= NEAR and not _unresolved(fit)
    return bool(abs(fit["slope"] - power) <= NEAR and trusted and not fit["bends"])


def _unresolved(fit: Mapping[Any, Any]) -> bool:
    """A figure's table has `unresolved` for a point, so the slope's is renamed there."""
    return fit.get("slope_unresolved", fit.get("unresolved")) == 1


def slope_in_words(fit: Mapping[Any, Any]) -> str:
    """One exponent for a straight curve, and the range of local ones for a curve that bends."""
    if np.isnan(fit["slope"]):
        return UNDEFINED
    if _unresolved(fit):
        return f"{exponent(fit['slope'])} (unresolved)"
    if fit["bends"]:
        return f"{exponent(fit['local_low'])} to {exponent(fit['local_high'])}"
    return exponent(fit["slope"], fit["slope_se"])


def behaviour(fit: Mapping[Any, Any], x: str) -> str:
    """What a measured curve does along x, as the end of a sentence."""
    if np.isnan(fit["slope"]):
        return f"has no measurable exponent in {x}"
    if fit["bends"]:
        return f"has no single exponent in {x} (its slope runs from {slope_in_words(fit)})"
    return f"has exponent {slope_in_words(fit)} in {x}"


def sweep_panel(
    axes: Axes, table: pd.DataFrame, panel: str, x: str, looks: Mapping[str, Look]
) -> None:
    """γ or V under its bounds, with its slope in the title, or else the ratios to V."""
    curves(axes, pick(table, panel=panel), looks)
    axes.set(xlabel=SYMBOLS[x], ylabel=SYMBOLS[panel])
    if panel == "ratio":
        mark_one(axes)
        axes.set_title("Two estimates of $V$")
        return
    fit = fitted(table, panel)
    name = "Stability" if panel == "gamma" else "Error"
    slope = "local slope" if fit["bends"] else "slope"
    axes.set_title(name if np.isnan(fit["slope"]) else f"{name}: {slope} {slope_in_words(fit)}")


def mark_one(axes: Axes) -> None:
    """The level at which a ratio meets the measurement, on an axis that does not magnify noise."""
    axes.axhline(1, color="black", linewidth=0.5, zorder=0)
    low, high = axes.get_ylim()
    axes.set_ylim(min(low, 0.9), max(high, 1.1))


def explain_order(figure: Figure, table: pd.DataFrame) -> None:
    """Say why the corrected bound is below the claimed one, if it is anywhere in the table."""
    if (over(table, "corrected", "claimed") < 1).any():
        footnote(figure, WHY_LOWER)


def sweep_numbers(table: pd.DataFrame, prefix: str = "") -> dict[str, str]:
    """QUANTITY_slope, and QUANTITY_NAME for the range of each bound over the measurement."""
    numbers = dict[str, str]()
    for quantity in [each for each in LETTERS if each in set(table["panel"])]:
        rows, fit, key = pick(table, panel=quantity), fitted(table, quantity), prefix + quantity
        numbers |= {f"{key}_{name}": looseness(rows, name) for name in bounds_on(quantity)}
        defined = not np.isnan(fit["slope"])
        numbers[f"{key}_slope"] = exponent(fit["slope"], fit["slope_se"]) if defined else UNDEFINED
        numbers[f"{key}_local"] = span(np.round([fit["local_low"], fit["local_high"]], 2))
    for name, rows in pick(table, panel="ratio").groupby("series"):
        numbers[f"{prefix}moment_{name}"] = near_one(rows["y"])
    return numbers


def looseness_table(columns: Mapping[str, str], quantities: tuple[str, ...]) -> list[list[str]]:
    """The ranges of `sweep_numbers`, with a column for each heading and prefix of its keys."""
    rows = [["Ratio to the measurement", *columns.values()]]
    for quantity in quantities:
        labels = {
            name: f"{THEORIES.get(name, name)} bound on {LETTERS[quantity]}"
            for name in bounds_on(quantity)
        }
        if quantity == "moment":
            labels |= ESTIMATES
        for name, label in labels.items():
            rows.append([label, *(f"{{{prefix}{quantity}_{name}}}" for prefix in columns)])
    return rows
