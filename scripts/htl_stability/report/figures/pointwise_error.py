"""The faulty step of the 2013 proof, beside the lemma that repairs it."""

import pandas as pd
from matplotlib.figure import Figure

from htl_stability.arguments import ROUNDING
from htl_stability.report.figures.canvas import Canvas, curves, legend
from htl_stability.report.figures.content import (
    Caption,
    Sources,
    largest,
    measured,
    over,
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
        "ratio": ("The faulty step", "largest factor on the loss"),
        "share": ("How often it fails", r"share of points above $\kappa^2$"),
        "shift": ("The repair", "largest shift over residual"),
    }
    for panel, (name, (title, label)) in zip(axes, panels.items(), strict=True):
        curves(panel, pick(table, panel=name), LOOKS, log_y=name != "share")
        panel.set(title=title, xlabel=SYMBOLS["lambda"], ylabel=label)
    axes[1].set_ylim(bottom=0)
    axes[1].yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    ratios = pick(table, panel="ratio")
    worst = {name: largest(over(ratios, name, "kappa")) for name in ("left_out", "fresh")}
    worst["lemma1"] = largest(over(pick(table, panel="shift"), "fresh", "lemma1"))
    numbers = {name: number(value) for name, value in worst.items()} | {
        "samples": f"{table['samples'].min():,}",
        "percent": span(100 * pick(table, panel="share")["y"]),
    }
    if worst["fresh"] > 1 + ROUNDING:
        point = "The 2013 proof's faulty step fails at fresh points, by a factor of up to {fresh}."
    else:
        point = "These samples show no failure of the 2013 proof's faulty step."
    text = (
        "Leaving a point out multiplies the loss there by at most κ², and the proof assumed the "
        "same at a fresh point. The erratum's Lemma 1 bounds the shift in a fresh prediction "
        "instead, by the left-out point's residual over α. In all {samples} samples C = ∞."
    )
    rows = [
        ["Quantity", "Observed"],
        ["largest factor over κ², at the left-out point", "{left_out}"],
        ["largest factor over κ², at a fresh point", "{fresh}"],
        ["fresh points above κ², per cent", "{percent}"],
        ["largest shift over Lemma 1's bound", "{lemma1}"],
    ]
    return Caption(point, text, numbers, rows)
