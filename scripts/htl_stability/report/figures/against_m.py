"""γ and V against m."""

import pandas as pd
from matplotlib.figure import Figure

from htl_stability.report.figures import sweep
from htl_stability.report.figures.canvas import Canvas, legend, with_spares
from htl_stability.report.figures.content import Caption, Sources, stacked
from htl_stability.theory.names import QUANTITIES


def tabulate(sources: Sources) -> pd.DataFrame:
    return stacked(sweep.with_slopes(sources.first, "m", quantity) for quantity in QUANTITIES)


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, (axes,) = canvas.panels(1, 3, height=2.2)
    for panel, name in zip(axes, (*QUANTITIES, "ratio"), strict=True):
        sweep.sweep_panel(panel, table, name, "m", with_spares(table))
    sweep.explain_order(figure, table)
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    gamma, moment = (sweep.fitted(table, quantity) for quantity in QUANTITIES)
    if sweep.follows(gamma, -1) and sweep.follows(moment, -1):
        point = "Stability γ and the leave-one-out error V both fall as 1/m."
    else:
        point = f"Here γ {sweep.behaviour(gamma, 'm')}, and V {sweep.behaviour(moment, 'm')}."
    text = (
        "All three theories give the exponent −1 in m, and differ in how far above the measurement "
        f"they lie. A bound above the trivial one says nothing. {sweep.ABOUT_RATIOS}"
    )
    rows = sweep.looseness_table({"": "range over m"}, QUANTITIES)
    return Caption(point, text, sweep.sweep_numbers(table), rows)
