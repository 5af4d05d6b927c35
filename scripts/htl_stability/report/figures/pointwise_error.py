"""The faulty step of the 2013 proof, beside the lemma that repairs it."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from htl_stability.report.figures.canvas import Canvas, curves, legend
from htl_stability.report.figures.content import (
    Caption,
    Sources,
    measured,
    pick,
    series,
    span,
    stacked,
)
from htl_stability.report.figures.style import OTHERS, SERIES, SYMBOLS
from htl_stability.report.formats import number
from htl_stability.theory.setting import Setting

LOOKS = {
    "fresh": OTHERS[0] | {"label": "at a fresh point"},
    "left_out": SERIES["measured"] | {"label": "at the left-out point"},
    "kappa": SERIES["claimed"] | {"label": r"claimed: $\kappa^2$"},
    "lemma1": SERIES["corrected"] | {"label": r"Lemma 1: $1/\alpha$"},
}


def tabulate(sources: Sources) -> pd.DataFrame:
    cells = pick(sources.first.cells, clip_rule="none")
    s, lam = Setting.of(cells), cells["lambda"]
    parts = [
        series("ratio", "fresh", lam, cells["fresh_loss_ratio"]),
        series("ratio", "left_out", lam, cells["left_loss_ratio"]),
        series("ratio", "kappa", lam, s.kappa**2),
        measured("share", "fresh", cells, "lambda", "beyond_kappa"),
        series("shift", "fresh", lam, cells["influence"]),
        series("shift", "lemma1", lam, 1 / s.ridge),
    ]
    return stacked(parts).assign(samples=cells["audited"].iloc[0])


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, (axes,) = canvas.panels(1, 3, sharex=True)
    panels = {
        "ratio": ("the faulty step", r"largest $\ell(f_{S \backslash i}, z)\,/\,\ell(f_S, z)$"),
        "share": ("how often it fails", r"share of points above $\kappa^2$"),
        "shift": ("the repair", r"largest $|\varepsilon|\,/\,|e_i|$"),
    }
    for panel, (name, (title, label)) in zip(axes, panels.items(), strict=True):
        curves(panel, pick(table, panel=name), LOOKS, log_y=name != "share")
        panel.set(title=title, xlabel=SYMBOLS["lambda"], ylabel=label)
    axes[1].set_ylim(bottom=0)
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    def worst(panel: str, name: str, bound: str) -> str:
        top, limit = (
            pick(table, panel=panel, series=each)["y"].to_numpy() for each in (name, bound)
        )
        return number(np.max(top / limit))

    numbers = {
        "samples": f"{table['samples'].iloc[0]:,}",
        "left_out": worst("ratio", "left_out", "kappa"),
        "fresh": worst("ratio", "fresh", "kappa"),
        "percent": span(100 * pick(table, panel="share")["y"]),
        "lemma1": worst("shift", "fresh", "lemma1"),
    }
    text = (
        "The 2013 proof takes it that removing a point multiplies the loss by at most κ². On "
        "{samples} samples with C = ∞, the ratio reaches {left_out} of κ² at the left-out point, "
        "but {fresh} times κ² at a fresh one, and {percent} per cent of fresh points exceed it. "
        "Lemma 1 bounds the shift in the prediction instead, which reaches {lemma1} of its bound."
    )
    return Caption("The error, and its repair", text, numbers)
