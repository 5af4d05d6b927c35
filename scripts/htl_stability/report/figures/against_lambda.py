"""γ and V against λ, with a column for each experiment."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from htl_stability.report.figures.canvas import Canvas, legend
from htl_stability.report.figures.content import (
    Caption,
    Sources,
    pick,
    span,
    stacked,
    with_slopes,
)
from htl_stability.report.figures.sweep import sweep_numbers, sweep_panel
from htl_stability.report.formats import number
from htl_stability.theory.names import QUANTITIES, THEORIES


def tabulate(sources: Sources) -> pd.DataFrame:
    return stacked(with_slopes(e, "lambda", q) for e in sources.experiments for q in QUANTITIES)


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    names = table["experiment"].unique()
    figure, axes = canvas.panels(2, len(names), wide=len(names) > 1, sharex="col")
    for column, name in zip(axes.T, names, strict=True):
        for panel, quantity in zip(column, QUANTITIES, strict=True):
            prefix = f"{name}\n" if quantity == "gamma" else ""
            sweep_panel(panel, pick(table, experiment=name, panel=quantity), "lambda", prefix)
        column[0].set_xlabel("")
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    sentences, numbers = [], dict[str, str]()
    for position, name in enumerate(table["experiment"].unique(), 1):
        rows, key = pick(table, experiment=name), f"column{position}_"
        numbers |= sweep_numbers(rows, key)
        for theory in THEORIES:
            rate = pick(rows, panel="gamma", series=theory)["rate_slope"].iloc[0]
            numbers[f"{key}{theory}_rate"] = number(round(rate, 2))
        points = pick(rows, panel="gamma", series="measured")
        local = np.diff(np.log(points["y"].where(points["y"] > 0))) / np.diff(np.log(points["x"]))
        numbers[f"{key}gamma_local"] = span(local.round(2))
        sentences.append(
            f"On {name} the fitted exponent of γ in λ is {{{key}gamma_slope}} "
            f"({{{key}gamma_local}} between neighbouring points). "
            f"The O(·) rates give {{{key}claimed_rate}} (claimed), {{{key}corrected_rate}} "
            f"(corrected) and {{{key}sharp_rate}} (sharpened). "
            f"The corrected bound is {{{key}gamma_corrected}} times γ, and the sharpened one "
            f"{{{key}gamma_sharp}} times. V's exponent is {{{key}moment_slope}}."
        )
    sentences.append(
        "A fixed population goes flat once λ is below its smallest eigenvalue, so only one that is "
        "tied to λ can show a worst-case exponent."
    )
    return Caption("Stability and leave-one-out error against λ", " ".join(sentences), numbers)
