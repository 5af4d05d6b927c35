"""γ and V against m."""

import pandas as pd
from matplotlib.figure import Figure

from htl_stability.report.figures.canvas import Canvas, legend
from htl_stability.report.figures.content import Caption, Sources, pick, stacked, with_slopes
from htl_stability.report.figures.sweep import sweep_numbers, sweep_panel
from htl_stability.theory.names import QUANTITIES


def tabulate(sources: Sources) -> pd.DataFrame:
    return stacked(with_slopes(sources.first, "m", quantity) for quantity in QUANTITIES)


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, axes = canvas.panels(1, 2, height=2.2)
    for panel, quantity in zip(axes[0], QUANTITIES, strict=True):
        sweep_panel(panel, pick(table, panel=quantity), "m")
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    text = (
        "All three theories give the exponent −1 in m. The measured one is {gamma_slope} for γ and "
        "{moment_slope} for V. The corrected bound on V is {moment_corrected} times the "
        "measurement, the claimed one {moment_claimed} times and the sharpened one {moment_sharp} "
        "times. With their constants, the corrected bounds exceed the claimed ones only at small "
        "λ. A bound above the trivial one (M for γ, M² for V) says nothing."
    )
    return Caption("Stability and leave-one-out error against m", text, sweep_numbers(table))
