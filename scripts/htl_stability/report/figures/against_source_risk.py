"""V against the source risk, over an experiment's swept populations."""

import pandas as pd
from matplotlib.figure import Figure

from htl_stability.report.figures.canvas import Canvas, legend
from htl_stability.report.figures.content import Caption, Sources, with_slopes
from htl_stability.report.figures.sweep import sweep_numbers, sweep_panel


def tabulate(sources: Sources) -> pd.DataFrame:
    return with_slopes(sources.first, "source_risk", "moment")


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, axes = canvas.panels(1, 1, wide=False, height=2.4)
    sweep_panel(axes[0, 0], table, "source_risk")
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    text = (
        "The theory has leave-one-out grow reliable as the source improves. V's exponent in R′ "
        "is {moment_slope}, and the sharpened bound's is 1 at a fixed A. That bound is "
        "{moment_sharp} times the measurement, the corrected one {moment_corrected} times."
    )
    return Caption("Leave-one-out error against the source's risk", text, sweep_numbers(table))
