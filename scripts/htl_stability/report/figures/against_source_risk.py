"""V against the source risk, over an experiment's swept populations."""

import pandas as pd
from matplotlib.figure import Figure

from htl_stability.report.figures import sweep
from htl_stability.report.figures.canvas import Canvas, legend, with_spares
from htl_stability.report.figures.content import Caption, Sources


def tabulate(sources: Sources) -> pd.DataFrame:
    return sweep.with_slopes(sources.first, "source_risk", "moment")


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, axes = canvas.panels(2, 1, wide=False, height=1.8, sharex=True, height_ratios=[2, 1])
    for panel, name in zip(axes[:, 0], ("moment", "ratio"), strict=True):
        sweep.sweep_panel(panel, table, name, "source_risk", with_spares(table))
    axes[0, 0].set_xlabel("")
    figure.align_ylabels()
    sweep.explain_order(figure, table)
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    fit = sweep.fitted(table, "moment")
    if sweep.follows(fit, 1):
        point = (
            "The better the source, the more reliable leave-one-out is: V is proportional to the "
            "source's risk R′."
        )
    else:
        point = f"V {sweep.behaviour(fit, 'the source risk R′')}."
    text = (
        "The sharpened bound has exponent 1 in R′ while the source's largest error A stays fixed. "
        + sweep.ABOUT_RATIOS
    )
    rows = sweep.looseness_table({"": "range over R′"}, ("moment",))
    return Caption(point, text, sweep.sweep_numbers(table), rows)
