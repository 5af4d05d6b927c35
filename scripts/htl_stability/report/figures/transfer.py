"""Every method's risk against m, and its gain over keeping the source."""

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from htl_stability.cache.evaluated import Evaluated
from htl_stability.report.figures import learning_curves as shared
from htl_stability.report.figures.canvas import Canvas, curves, heading, legend, with_spares
from htl_stability.report.figures.content import (
    UNDEFINED,
    Caption,
    Sources,
    measured,
    pick,
    span,
    stacked,
)
from htl_stability.report.figures.style import SYMBOLS
from htl_stability.report.formats import estimate, number

LINEAR = 10
"""Gains are drawn linearly up to so many per cent, and logarithmically beyond."""
HEADROOM = 2.5
"""A slope fitted to a few rows can be wild. Past this multiple of the others it is not drawn."""


def _tabulated(experiment: Evaluated) -> pd.DataFrame:
    rows, methods = experiment.table("transfer"), shared.methods_of(experiment)
    base = "source" if experiment.about["has_source"] else "target"
    parts = [shared.nothing().assign(replicates=0)]
    if len(rows):
        parts = [measured("risk", method, rows, "m", f"{method}_risk") for method in methods]
        parts += shared.gains(rows, "per cent", ["target", "htl", "weighted"], base)
        parts.append(measured("gain", "htl", rows, "m", "htl_gain"))
        parts = [part.assign(replicates=rows["replicates"].to_numpy()) for part in parts]
    return stacked(parts).assign(experiment=experiment.name, title=experiment.title, base=base)


def tabulate(sources: Sources) -> pd.DataFrame:
    """The panel `gain`, HTL's over the target alone, is quoted but not drawn."""
    return stacked(map(_tabulated, sources.experiments))


def _draw_risks(axes: Axes, rows: pd.DataFrame, looks: dict) -> None:
    ceiling = HEADROOM * rows.loc[rows["series"] != "recalibrated", "y"].max()
    curves(axes, rows[rows["y"] <= ceiling], looks)
    if (
        shown := rows.loc[rows["y"].between(0, ceiling, "right"), "y"]
    ).size and axes.get_yscale() == "log":
        axes.set_ylim(shown.min() / 1.25, shown.max() * 1.2)


def _draw_gains(axes: Axes, rows: pd.DataFrame, looks: dict) -> None:
    curves(axes, rows, looks, log_y=False)
    least, most = np.nan_to_num([rows["y"].min(), rows["y"].max()])
    axes.set_yscale("symlog", linthresh=LINEAR)
    axes.set_ylim(min(1.6 * least, -LINEAR / 2), max(1.5 * most, LINEAR / 2))
    ticks = [0, 5, -5, 20, 100, -20, *(-(10 ** np.arange(2, 16, 1 if least > -1e4 else 3)))]
    axes.yaxis.set_major_locator(ticker.FixedLocator(sorted(ticks)))
    axes.yaxis.set_major_formatter(lambda value, _: number(value))
    axes.yaxis.set_minor_locator(ticker.NullLocator())
    shared.shade_losses(axes)


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    names, looks = table["experiment"].unique(), with_spares(table, shared.LOOKS)
    if len(names) == 1:
        figure, axes = canvas.panels(1, 2, height=2.1, sharex=True)
        axes = axes.T
    else:
        figure, axes = canvas.panels(2, len(names), height=1.7, sharex="col")
    bases = table["base"].nunique()
    for place, ((risk, gain), name) in enumerate(zip(axes.T, names, strict=True)):
        rows = pick(table, experiment=name)
        heading(risk, rows["title"].iloc[0])
        if rows["y"].isna().all():
            for empty in (risk, gain):
                empty.text(0.5, 0.5, "no curve", ha="center", transform=empty.transAxes)
                empty.tick_params(left=False, bottom=False, labelleft=False, labelbottom=False)
        else:
            _draw_risks(risk, pick(rows, panel="risk"), looks)
            _draw_gains(gain, pick(rows, panel="per cent"), looks)
        gain.set_xlabel(SYMBOLS["m"])
        if not place or bases > 1:
            gain.set_ylabel(f"gain over {rows['base'].iloc[0]} alone, %")
    axes[0, 0].set_ylabel("risk on new rows")
    axes[0, 0].set_xlabel(SYMBOLS["m"] * (len(names) == 1))
    figure.align_ylabels()
    legend(figure)
    return figure


def _point(table: pd.DataFrame) -> str:
    """What happens on these rows. Whether it would on others is for methods.csv to say."""
    rows = pick(table, panel="per cent", series="weighted").dropna(subset="y")
    if rows.empty:
        return shared.NO_CURVE if table["y"].isna().all() else "There is no risk left to gain on."
    base = " or ".join(f"the {name} alone" for name in rows["base"].unique())
    last = rows.groupby("experiment").tail(1)["y"].round()
    start = "On these rows, at the largest m, the weighted method's risk is"
    if not last.any():
        return f"{start} about that of {base}."
    if last.min() < 0 < last.max():
        return f"{start} from {last.max():.0f}% below to {-last.min():,.0f}% above that of {base}."
    below = last.max() > 0
    few = ", but at a smaller m it can be above" if below and len(shared.losses(rows)) else ""
    return f"{start} {span(last.abs())}% {'below' if below else 'above'} that of {base}{few}."


def caption(table: pd.DataFrame) -> Caption:
    counts = table.loc[table["replicates"] > 0, "replicates"]
    numbers = {"replicates": f"{counts.min():,}" if len(counts) else UNDEFINED}
    rows = [["task", "smallest m", "HTL's gain there over the target alone"]]
    for position, (_, own) in enumerate(table.groupby("experiment", sort=False), 1):
        key, gains = f"column{position}", pick(own, panel="gain")
        numbers |= {f"{key}_gain": UNDEFINED, f"{key}_m": UNDEFINED}
        for first in gains.head(1).to_dict("records"):
            numbers[f"{key}_gain"] = estimate(first["y"], first["y_se"])
            numbers[f"{key}_m"] = number(first["x"], 8)
            rows.append([first["title"], f"{{{key}_m}}", f"{{{key}_gain}}"])
    text = (
        "Each method learns from the same {replicates} samples of m rows, and on real data is "
        "scored on the other rows. Gains are paired, and drawn linearly within ±10%; the shaded "
        "side is a loss. Bars show the simulation's error, not the table's own luck, so they give "
        "no verdict."
    )
    shown = table["experiment"].nunique() > 1
    return Caption(_point(table), text if len(counts) else "", numbers, rows if shown else [])
