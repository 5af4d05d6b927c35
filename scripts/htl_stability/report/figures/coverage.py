"""The high-probability radii against the quantiles that were observed, over δ."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from htl_stability.bounds import chebyshev_radius, lecture_radius
from htl_stability.report.figures.canvas import Canvas, curves, legend, log_scale
from htl_stability.report.figures.content import (
    Caption,
    Sources,
    looseness,
    over,
    pick,
    series,
    smallest,
    stacked,
)
from htl_stability.report.figures.style import LECTURE, SERIES
from htl_stability.report.figures.sweep import bounds_on, explain_order
from htl_stability.report.formats import number
from htl_stability.theory.names import THEORIES
from htl_stability.theory.setting import Setting

LOOKS = SERIES | {
    "measured": SERIES["measured"] | {"label": "observed quantile"},
    "lecture": LECTURE | {"label": r"lecture: $\beta + \eta$"},
}


def tabulate(sources: Sources) -> pd.DataFrame:
    experiment = sources.first
    cell, deltas = experiment.cells.iloc[0], np.array(experiment.about["deltas"])
    parts = []
    for panel in ("loo_gap", "defect_size"):
        quantile, se = (experiment.extra[panel + end][cell.name] for end in ("", "_se"))
        # A quantile too far out for the replicates has no interval, and is not shown.
        parts.append(
            series(panel, "measured", deltas, np.where(np.isnan(se), np.nan, quantile), se)
        )
        if panel == "loo_gap":
            names = bounds_on("moment")
            radii = {name: chebyshev_radius(cell[f"moment_{name}"], deltas) for name in names}
        else:
            radii = {"lecture": lecture_radius(Setting.of(cell), deltas)}
        radii["ceiling"] = cell["largest_loss"]
        parts += [series(panel, name, deltas, radius) for name, radius in radii.items()]
    return stacked(parts)


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, (axes,) = canvas.panels(1, 2, height=2.1, sharey=True)
    titles = {
        "loo_gap": r"Leave-one-out's error, $|R - R^{\mathrm{loo}}|$",
        "defect_size": r"The training risk's error, $|R - \hat{R}|$",
    }
    for panel, (name, title) in zip(axes, titles.items(), strict=True):
        curves(panel, pick(table, panel=name), LOOKS, log_y=False)
        panel.set(title=title, xlabel=r"failure probability $\delta$")
    log_scale(axes[0], "y", table["y"].to_numpy())
    axes[0].set_ylabel("radius")
    explain_order(figure, table)
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    panels = {name: pick(table, panel="loo_gap") for name in bounds_on("moment")}
    panels["lecture"] = pick(table, panel="defect_size")
    numbers = {name: looseness(rows, name) for name, rows in panels.items()}
    least = smallest([smallest(over(rows, name)) for name, rows in panels.items()])
    if np.isnan(least):
        point = "No quantile above 0 was observed, so the radii cannot be compared with one."
    else:
        lead = "Every guaranteed radius is wider than it needs to be"
        lead = lead if least > 1 else "A radius is narrower than the observed error"
        point = f"{lead}: the tightest is {number(least, 2)} times the observed quantile."
    text = (
        "Each radius should be exceeded with probability at most δ. Left: Chebyshev's inequality "
        "turns each bound on V into a radius, as in the erratum's (5) and the withdrawn (6), here "
        "with their constants. Right: the lecture's Theorem 11."
    )
    rows = [["Radius", "Ratio to the observed quantile"]]
    rows += [[THEORIES.get(name, name), f"{{{name}}}"] for name in panels]
    return Caption(point, text, numbers, rows)
