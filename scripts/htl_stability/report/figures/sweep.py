"""γ and V along one axis under their bounds, which the first three kinds of figure share."""

import pandas as pd
from matplotlib.axes import Axes

from htl_stability.report.figures.canvas import curves
from htl_stability.report.figures.content import looseness, pick, slope
from htl_stability.report.figures.style import SYMBOLS
from htl_stability.theory.names import THEORIES


def sweep_panel(axes: Axes, rows: pd.DataFrame, x: str, prefix: str = "") -> None:
    curves(axes, rows)
    axes.set(xlabel=SYMBOLS[x], ylabel=SYMBOLS[rows["panel"].iloc[0]])
    axes.set_title(f"{prefix}fitted slope {slope(rows)}")


def sweep_numbers(table: pd.DataFrame, prefix: str = "") -> dict[str, str]:
    """QUANTITY_slope, and QUANTITY_THEORY for the range of bound over measurement."""
    numbers = {}
    for quantity in table["panel"].unique():
        rows = pick(table, panel=quantity)
        numbers[f"{prefix}{quantity}_slope"] = slope(rows)
        for theory in THEORIES:
            numbers[f"{prefix}{quantity}_{theory}"] = looseness(rows, theory)
    return numbers
