"""One experiment at a glance: its risks, and γ and V under their bounds."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from htl_stability.report.figures.canvas import Canvas, curves, legend
from htl_stability.report.figures.content import (
    Caption,
    Sources,
    looseness,
    measured,
    pick,
    stacked,
    under_bounds,
)
from htl_stability.report.figures.style import OTHERS, SERIES, SYMBOLS
from htl_stability.theory.names import QUANTITIES

MOST_COLUMNS = 4
RISKS = {
    "risk": SERIES["measured"] | {"label": "measured"},
    "loo_risk": OTHERS[0]
    | {"label": r"leave-one-out $R^{\mathrm{loo}}$", "markersize": 4.5, "zorder": 1},
}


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
    for position in np.unique(np.linspace(0, len(groups) - 1, MOST_COLUMNS).round().astype(int)):
        rows = groups[position].sort_values(x, kind="stable")
        first = rows.iloc[0]
        names = {
            "setting": first["setting"].replace(" ", "\n"),
            "m": f"m = {first['m']}",
            "lambda": f"λ = {first['lambda']:g}",
        }
        title = "\n".join(names[key] for key in held if names[key])
        panels = [measured("risk", name, rows, x, name) for name in RISKS]
        panels += [under_bounds(sources.first, rows, x, quantity) for quantity in QUANTITIES]
        parts.append(stacked(panels).assign(column=title, axis=x))
    return stacked(parts).assign(columns_available=len(groups))


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    titles = table["column"].unique()
    figure, axes = canvas.panels(3, len(titles), wide=len(titles) > 1, height=1.45, sharex=True)
    for column, title in zip(axes.T, titles, strict=True):
        curves(column[0], pick(table, column=title, panel="risk"), RISKS)
        for panel, quantity in zip(column[1:], QUANTITIES, strict=True):
            curves(panel, pick(table, column=title, panel=quantity))
        column[0].set_title(title)
        column[-1].set_xlabel(SYMBOLS[table["axis"].iloc[0]])
    for panel, label in zip(axes[:, 0], ("risk $R$", *map(SYMBOLS.get, QUANTITIES)), strict=True):
        panel.set_ylabel(label)
    figure.align_ylabels()
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    moment = pick(table, panel="moment")
    numbers = {theory: looseness(moment, theory) for theory in ("corrected", "sharp")}
    text = (
        "Top: the mean true and leave-one-out risks. Below: γ and V under their bounds, drawn if "
        "their conditions hold. Bound on V over measurement: {corrected} (corrected), {sharp} "
        "(sharpened)."
    )
    shown, available = table["column"].nunique(), table["columns_available"].iloc[0]
    if shown < available:
        text += f" These are {shown} of {available} slices of the grid; the tables hold them all."
    return Caption("Overview", text, numbers)
