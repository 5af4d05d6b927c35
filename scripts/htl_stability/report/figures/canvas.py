"""Panels at a paper's widths, and curves with intervals on them."""

import itertools
import math
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from htl_stability.estimates.confidence import Z95
from htl_stability.report.figures.style import SERIES, SPARE, UNRESOLVED, Look


@dataclass(frozen=True)
class Canvas:
    column_width: float
    column_gap: float
    font_size: float

    def panels(
        self, rows: int, columns: int, *, wide: bool = True, height: float = 1.9, **options: object
    ) -> tuple[Figure, np.ndarray]:
        """A figure one or two columns wide. `height` is a row's inches at an 8-point font."""
        width = 2 * self.column_width + self.column_gap if wide else self.column_width
        figure = Figure((width, (rows * height + 0.3) * self.font_size / 8), layout="constrained")
        return figure, figure.subplots(rows, columns, squeeze=False, **options)  # type: ignore[call-overload]


def heading(axes: Axes, title: str) -> None:
    """A panel's title from a user's words, wrapped to its width. A $ in it stays a $."""
    place = axes.get_subplotspec()
    assert place
    share = len(place.colspan) / place.get_gridspec().ncols
    points = 72 * (share * axes.figure.bbox.width / axes.figure.dpi - 0.5)
    letters = max(10, int(points / (0.44 * float(axes.title.get_fontsize()))))
    lines = [line for part in title.split("\n") for line in textwrap.wrap(part, letters)]
    axes.set_title("\n".join(lines), parse_math=False)


def footnote(figure: Figure, text: str) -> None:
    """A remark under the panels, which stays with the figure when its caption does not."""
    size = float(figure.axes[0].title.get_fontsize()) - 1
    letters = int(72 * figure.get_figwidth() / (0.43 * size))
    figure.supxlabel(textwrap.fill(text, letters), fontsize=size, color="0.25")


def log_scale(axes: Axes, which: str, values: np.ndarray) -> None:
    """A logarithmic axis with readable ticks, unless logarithms would show nothing or hide a 0."""
    has_zero, values = (values == 0).any(), values[np.isfinite(values) & (values > 0)]
    if not len(values) or values.max() / values.min() < (2 if which == "x" else 4):
        if which == "x" and len(set(values)) == 1 and not has_zero:
            axes.set(xlim=(0, 2 * values[0]), xticks=values[:1])
        return
    if has_zero:
        linear = 10 ** math.floor(math.log10(values.min()))
        getattr(axes, f"set_{which}scale")("symlog", linthresh=linear)
        getattr(axes, f"set_{which}lim")(-0.2 * linear, 2 * values.max())
        getattr(axes, f"{which}axis").get_major_locator().set_params(numticks=7)
        return
    getattr(axes, f"set_{which}scale")("log")
    # Ticks are most of a figure's drawing time, so there are few, and they are worked out once.
    ticks = _log_ticks(values.min(), values.max())
    decimal = all(1e-3 <= tick <= 1e4 for tick in ticks)
    axis = getattr(axes, f"{which}axis")
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_locator(ticker.FixedLocator(ticks))
    axis.set_major_formatter(lambda value, _: f"{value:,g}" if decimal else _power(value))


def _log_ticks(least: float, most: float) -> list[float]:
    """At most six round numbers between these two, or in the margins that the axis adds."""
    low, high = math.log10(least), math.log10(most)
    low, high = low - 0.05 * (high - low), high + 0.05 * (high - low)
    powers = range(math.floor(low), math.ceil(high) + 1)
    for digits, most_ticks in (((1, 2, 5), 5), ((1, 3), 4), ((1,), 6)):
        ticks = [float(f"{digit}e{power}") for power in powers for digit in digits]
        ticks = [tick for tick in ticks if low <= math.log10(tick) <= high]
        if len(ticks) <= most_ticks:
            return ticks
    stride = math.ceil(len(ticks) / 5)
    return [tick for tick in ticks if round(math.log10(tick)) % stride == 0]


def _power(value: float) -> str:
    digit, power = f"{value:.0e}".split("e")
    factor = "" if digit == "1" else digit + r"{\times}"
    return f"{value:g}" if 1 <= value < 100 else f"${factor}10^{{{int(power)}}}$"


def with_spares(table: pd.DataFrame, looks: Mapping[str, Look] = SERIES) -> dict[str, Look]:
    """The looks, and a spare one for each series of the table that has none."""
    unknown = [str(name) for name in table["series"].unique() if name not in looks]
    spares = zip(unknown, itertools.cycle(SPARE), strict=False)
    return {**looks, **{name: look | {"label": name.lstrip("_")} for name, look in spares}}


def curves(
    axes: Axes, table: pd.DataFrame, looks: Mapping[str, Look] = SERIES, *, log_y: bool = True
) -> None:
    """Each series of a table with columns series, x, y and y_se. Bars are 95% intervals.

    A point that is true in the column `unresolved` gets a ring in place of its bar.
    """
    looks = with_spares(table, looks)
    for name, rows in table.groupby("series", sort=False):
        look = looks[str(name)]
        x, y, se = (rows[column].to_numpy(float) for column in ("x", "y", "y_se"))
        shown = ~np.isnan(y)
        unresolved = shown & (rows["unresolved"].eq(True) if "unresolved" in rows else False)
        if shown.sum() == 1 and "marker" not in look:
            look = look | {"marker": "_", "markersize": 12, "markeredgewidth": 1.4}
        if shown.any():
            axes.plot(x, y, **look)
        if (barred := (se > 0) & ~unresolved).any():
            low, high = y - Z95 * se, y + Z95 * se
            axes.vlines(x[barred], low[barred], high[barred], look["color"], linewidth=0.7)
        if unresolved.any():
            axes.plot(x[unresolved], y[unresolved], **UNRESOLVED)
    log_scale(axes, "x", table["x"].to_numpy(float))
    if log_y:
        log_scale(axes, "y", table["y"].to_numpy(float))


def legend(figure: Figure) -> None:
    """One legend above all the panels, where it can cover nothing, in as few rows as fit."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    for columns in dict.fromkeys(math.ceil(len(entries) / n) for n in range(1, len(entries) + 1)):
        drawn = figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns)
        if columns == 1 or drawn.get_window_extent().width < 0.98 * figure.bbox.width:
            return
        drawn.remove()
