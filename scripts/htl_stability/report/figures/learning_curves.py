"""What the figures of learning curves share: the methods' looks, and their gains in per cent."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from htl_stability.cache.evaluated import Evaluated
from htl_stability.estimates.confidence import Z95
from htl_stability.estimates.propagation import ratio
from htl_stability.report.figures.content import UNDEFINED, series
from htl_stability.report.figures.style import GREY, OTHERS, SERIES
from htl_stability.report.formats import number

LOOKS = {
    "source": {"label": "source alone", "color": GREY, "linestyle": (0, (3, 1.5))},
    "recalibrated": OTHERS[3] | {"label": "source, recalibrated", "linestyle": (0, (1, 1.5))},
    "target": OTHERS[0] | {"label": "target alone"},
    "feature": OTHERS[2] | {"label": "source as a feature", "markersize": 2.6},
    "htl": OTHERS[1] | {"label": "HTL (Algorithm 1)", "markersize": 4, "linewidth": 1},
    "weighted": SERIES["measured"] | {"label": "weighted (TransferRidge)", "linewidth": 1.1},
}
"""A method that is not here is drawn with a spare look, under its name."""
NO_CURVE = "No m of the experiment is small enough for a learning curve."


def methods_of(experiment: Evaluated) -> list[str]:
    """The methods that have a curve, less those that are empty without a source."""
    rows = experiment.table("transfer")
    names = [column.removesuffix("_risk") for column in rows if column.endswith("_risk")]
    if not experiment.about["has_source"]:
        names = [name for name in names if name not in ("source", "recalibrated", "feature")]
    return [n for n in names if n not in ("best", "htl_unclipped") and not n.startswith("source:")]


def gains(rows: pd.DataFrame, panel: str, methods: Iterable[str], base: str) -> list[pd.DataFrame]:
    """Each method's paired gain over `base`, in per cent of the base's risk."""
    parts = []
    for method in (method for method in methods if method != base):
        column = f"{method}_gain" + "_over_source" * (base == "source")
        names = column, f"{column}_se", f"{base}_risk", f"{base}_risk_se"
        share, error = ratio(*(rows[name] for name in names))
        parts.append(series(panel, method, rows["m"], 100 * share, 100 * error))
    return parts


def nothing() -> pd.DataFrame:
    """The one row that keeps the place of an experiment without curves."""
    return series("none", "weighted", [np.nan], [np.nan], [np.nan])


def losses(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of `gains` that are below zero by more than the simulation's error."""
    return table[table["y"] + Z95 * table["y_se"] < -1e-6]


def worst_loss(table: pd.DataFrame) -> str:
    """The largest loss among rows of `gains`, in per cent."""
    return number(max(-table["y"].min(), 0), 2) if table["y"].notna().any() else UNDEFINED


def shade_losses(axes: Axes) -> None:
    low, high = axes.get_ylim()
    axes.axhspan(low, 0, color="0.92", linewidth=0, zorder=0)
    axes.set_ylim(low, high)
