"""The high-probability radii against the quantiles that were observed, over δ."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from htl_stability.bounds import chebyshev_radius, lecture_radius
from htl_stability.report.figures.canvas import Canvas, curves, legend
from htl_stability.report.figures.content import (
    Caption,
    Sources,
    looseness,
    pick,
    series,
    stacked,
)
from htl_stability.report.figures.style import RED, SERIES
from htl_stability.theory.names import THEORIES
from htl_stability.theory.setting import Setting

LOOKS = SERIES | {
    "measured": SERIES["measured"] | {"label": "observed quantile"},
    "claimed": SERIES["claimed"] | {"label": "claimed (6)"},
    "corrected": SERIES["corrected"] | {"label": "corrected (5)"},
    "lecture": {"label": r"lecture: $\beta + \eta$", "color": RED, "linestyle": (0, (8, 2))},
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
            radii = {t: chebyshev_radius(cell[f"moment_{t}"], deltas) for t in THEORIES}
        else:
            radii = {"lecture": lecture_radius(Setting.of(cell), deltas)}
        radii["ceiling"] = cell["largest_loss"]
        parts += [series(panel, name, deltas, radius) for name, radius in radii.items()]
    return stacked(parts)


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, (axes,) = canvas.panels(1, 2, height=2.1, sharey=True)
    titles = {"defect_size": r"$|R - \hat{R}|$", "loo_gap": r"$|R - R^{\mathrm{loo}}|$"}
    for panel, (name, title) in zip(axes[::-1], titles.items(), strict=True):
        curves(panel, pick(table, panel=name), LOOKS)
        panel.set(title=title, xlabel=r"failure probability $\delta$")
    axes[0].set_ylabel("radius")
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    numbers = {theory: looseness(pick(table, panel="loo_gap"), theory) for theory in THEORIES}
    numbers["lecture"] = looseness(pick(table, panel="defect_size"), "lecture")
    text = (
        "Each radius should be exceeded with probability at most δ. Left: √(V/δ) from each bound "
        "on V, with constants, is {corrected} times the observed quantile for the erratum's (5), "
        "{claimed} times for the withdrawn (6) and {sharp} times for the sharpened bound. Right: "
        "the lecture's Theorem 11, about the training risk, is {lecture} times its quantile."
    )
    return Caption("Coverage", text, numbers)
