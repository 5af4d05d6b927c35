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
from htl_stability.report.figures.style import CONJECTURES, SERIES, Look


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
    axis, decades = getattr(axes, f"{which}axis"), math.log10(values.max() / values.min())
    axis.set_minor_formatter(ticker.NullFormatter())
    if decades < 1.95:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if decades < 1.7 else (1, 3)))
        axis.set_major_formatter(ticker.FuncFormatter(_tick))
    else:
        axis.set_major_locator(ticker.LogLocator(numticks=7))


def _tick(value: float, _: int) -> str:
    if 1e-3 <= value < 1e5:
        return f"{value:g}"
    digit, power = f"{value:.0e}".split("e")
    factor = "" if digit == "1" else digit + r"{\times}"
    return f"${factor}10^{{{int(power)}}}$"


def curves(
    axes: Axes, table: pd.DataFrame, looks: Mapping[str, Look] = SERIES, *, log_y: bool = True
) -> None:
    """Each series of a table with columns series, x, y and y_se. Bars are 95% intervals."""
    spare = itertools.cycle(CONJECTURES)
    for name, rows in table.groupby("series", sort=False):
        look = looks.get(str(name)) or next(spare) | {"label": name}
        if rows["y"].notna().sum() == 1 and "marker" not in look:
            look = look | {"marker": "_", "markersize": 12, "markeredgewidth": 1.4}
        if rows["y"].notna().any():
            axes.plot(rows["x"], rows["y"], **look)
            reach = Z95 * rows["y_se"]
            axes.vlines(
                rows["x"], rows["y"] - reach, rows["y"] + reach, look["color"], linewidth=0.7
            )
    log_scale(axes, "x", table["x"].to_numpy(float))
    if log_y:
        log_scale(axes, "y", table["y"].to_numpy(float))


def legend(figure: Figure) -> None:
    """One legend above all the panels, where it can cover nothing, in as few rows as fit."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    for rows in range(1, len(entries) + 1):
        columns = math.ceil(len(entries) / rows)
        drawn = figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns)
        if columns == 1 or drawn.get_window_extent().width < 0.98 * figure.bbox.width:
            return
        drawn.remove()
