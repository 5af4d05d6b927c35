"""One experiment at a glance: its measurements, and below them how far off the bounds are."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from htl_stability.estimates.propagation import ratio
from htl_stability.report.figures import sweep
from htl_stability.report.figures.canvas import Canvas, curves, legend, log_scale, with_spares
from htl_stability.report.figures.content import (
    UNDEFINED,
    Caption,
    Sources,
    looseness,
    measured,
    near_one,
    pick,
    stacked,
)
from htl_stability.report.figures.style import PINK, SERIES, SYMBOLS, Look
from htl_stability.report.formats import number
from htl_stability.theory.names import QUANTITIES

SLICES: list[Look] = [
    SERIES["measured"] | {"color": shade, "marker": marker, "markerfacecolor": face}
    for shade, marker, face in (
        ("black", "o", "black"),
        ("0.25", "D", "white"),
        ("0.4", "v", "0.4"),
        ("0.5", "o", "white"),
    )
]
"""The looks of the slices of the grid that are shown, from the last to the first."""
FAINT: Look = {"label": None, "marker": "", "linewidth": 0.6, "alpha": 0.6, "zorder": 1}


def tabulate(sources: Sources) -> pd.DataFrame:
    cells = sources.first.cells
    x = next(
        (axis for axis in ("lambda", "m", "source_risk") if cells[axis].nunique() > 1), "lambda"
    )
    held = [
        key
        for key in ("setting", "m", "lambda")
        if key != x and (key, x) != ("setting", "source_risk")
    ]
    groups = [rows for _, rows in cells.groupby(held, sort=False)]
    parts = []
    for position in np.unique(np.linspace(0, len(groups) - 1, len(SLICES)).round().astype(int)):
        rows = groups[position].sort_values(x, kind="stable")
        first = rows.iloc[0]
        names = {
            "setting": first["setting"].replace(" ", ", ").replace("=", " = ").replace("_", " "),
            "m": f"m = {first['m']:,}",
            "lambda": f"λ = {number(first['lambda'])}",
        }
        label = ", ".join(names[key] for key in held if names[key])
        panels = [measured("risk", name, rows, x, name) for name in ("risk", "loo_risk")]
        panels += [sweep.under_bounds(sources.first, rows, x, quantity) for quantity in QUANTITIES]
        parts.append(stacked(panels).assign(column=label, axis=x))
    return stacked(parts).assign(columns_available=len(groups), title=sources.first.title)


def _over_measurement(rows: pd.DataFrame) -> pd.DataFrame:
    """The bounds of one panel, each divided by the measurement."""
    below = pick(rows, series="measured")["y"].to_numpy()
    return stacked(
        bound.assign(y=ratio(bound["y"], 0, below, 0)[0])
        for name, bound in rows.groupby("series", sort=False)
        if name != "measured"
    )


def _ratios(axes: Axes, rows: pd.DataFrame, last: str, looks: dict[str, Look]) -> None:
    """The last slice in full, and the others as faint lines."""
    curves(axes, pick(rows, column=last), looks, log_y=False)
    for (_, name), line in rows[rows["column"] != last].groupby(["column", "series"]):
        faint: Look = looks[str(name)] | FAINT
        if name != "ceiling":
            axes.plot(line["x"], line["y"], **faint)
    drawn = rows[(rows["column"] == last) | (rows["series"] != "ceiling")]
    log_scale(axes, "y", np.append(drawn["y"], 1))
    sweep.mark_one(axes)


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, (top, bottom) = canvas.panels(2, 3, height=1.75, sharex=True)
    labels = list(table["column"].unique())[::-1]
    slices = {name: look | {"label": name} for name, look in zip(labels, SLICES, strict=False)}
    measurements = table[table["series"].isin(["measured", "risk"])]
    titles = {
        "gamma": r"Measured stability $\gamma$",
        "moment": "Measured leave-one-out error $V$",
        "risk": "Measured true risk $R$",
    }
    for panel, (name, title) in zip(top, titles.items(), strict=True):
        rows = pick(measurements, panel=name)
        curves(panel, rows.assign(series=rows["column"]), slices)
        panel.set_title(title)
    loo = pick(table, series="loo_risk")
    top[2].plot(loo["x"], loo["y"], "x", color=PINK, label=r"mean of $R^{\mathrm{loo}}$")
    looks = with_spares(table[table["panel"] != "risk"])
    for panel, quantity in zip(bottom, QUANTITIES, strict=False):
        _ratios(panel, _over_measurement(pick(table, panel=quantity)), labels[0], looks)
    _ratios(bottom[2], pick(table, panel="ratio"), labels[0], looks)
    below = (
        r"Bounds over measured $\gamma$",
        "Bounds over measured $V$",
        "Estimates over measured $V$",
    )
    for panel, title in zip(bottom, below, strict=True):
        panel.set(title=title, xlabel=SYMBOLS[table["axis"].iloc[0]])
    sweep.explain_order(figure, table)
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    moment, title = pick(table, panel="moment"), table["title"].iloc[0]
    numbers = {theory: looseness(moment, theory) for theory in ("corrected", "sharp")}
    for quantity in QUANTITIES:
        rows = pick(table, panel=quantity)
        numbers |= {f"{quantity}_{n}": looseness(rows, n) for n in sweep.bounds_on(quantity)}
    numbers |= {
        f"moment_{n}": near_one(r["y"]) for n, r in pick(table, panel="ratio").groupby("series")
    }
    if numbers["sharp"] == UNDEFINED:
        point = f"On “{title}” no bound can be compared with V: either V is 0, or C is below A."
    else:
        point = (
            f"On “{title}” the corrected bound is {{corrected}} times V, and the sharpened one "
            "{sharp} times."
        )
    text = "Each bound is drawn where its conditions hold. "
    shown, available = table["column"].nunique(), table["columns_available"].iloc[0]
    if shown > 1:
        text += f"Below, strong lines are for {table['column'].iloc[-1]}, faint ones for the rest. "
    if shown < available:
        text += f"These are {shown} of {available} slices of the grid. "
    ranges = sweep.looseness_table({"": "range"}, QUANTITIES)
    return Caption(point, text + sweep.ABOUT_RATIOS, numbers, ranges)
