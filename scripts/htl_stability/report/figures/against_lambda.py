"""γ and V against λ, with a row for each experiment."""

import pandas as pd
from matplotlib.figure import Figure

from htl_stability.report.figures import sweep
from htl_stability.report.figures.canvas import Canvas, legend, with_spares
from htl_stability.report.figures.content import Caption, Sources, pick, stacked
from htl_stability.report.formats import number
from htl_stability.theory.names import QUANTITIES, THEORIES


def tabulate(sources: Sources) -> pd.DataFrame:
    return stacked(
        sweep.with_slopes(experiment, "lambda", quantity)
        for experiment in sources.experiments
        for quantity in QUANTITIES
    )


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    experiments = [rows for _, rows in table.groupby("experiment", sort=False)]
    figure, axes = canvas.panels(len(experiments), 3, height=2.15)
    for row, rows in zip(axes, experiments, strict=True):
        for panel, name in zip(row, (*QUANTITIES, "ratio"), strict=True):
            sweep.sweep_panel(panel, rows, name, "lambda", with_spares(table))
        # The experiment's title runs across the row, on a line that the first panel keeps free.
        row[0].set_title("\n" + row[0].get_title("left"))
        place = {"xycoords": "axes fraction", "textcoords": "offset fontsize", "weight": "bold"}
        title = row[0].annotate(rows["title"].iloc[0], (0, 1), (0, 2), parse_math=False, **place)
        title.set_in_layout(False)
    figure.set_layout_engine("constrained", hspace=0.08)
    figure.align_ylabels()
    sweep.explain_order(figure, table)
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    numbers, titles = dict[str, str](), dict[str, str]()
    for position, (_, rows) in enumerate(table.groupby("experiment", sort=False), 1):
        key = f"column{position}_"
        titles[key] = rows["title"].iloc[0]
        numbers |= sweep.sweep_numbers(rows, key)
        for theory in THEORIES:
            rate = pick(rows, panel="gamma", series=theory)["rate_slope"].iloc[0]
            numbers[f"{key}{theory}_rate"] = number(round(rate, 2))
    fit = sweep.fitted(table, "gamma")
    point = f"On “{fit['title']}”, γ {sweep.behaviour(fit, 'λ')}"
    point += ", close to the sharpened rate's −0.5." if sweep.follows(fit, -0.5) else "."
    text = "A fixed population levels off once λ is below its smallest eigenvalue. "
    return Caption(
        point, text + sweep.ABOUT_RATIOS, numbers, sweep.looseness_table(titles, QUANTITIES)
    )
