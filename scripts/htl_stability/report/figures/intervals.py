"""The coverage and width of `fit`'s interval beside Wald's, before and after picking λ."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from htl_stability.cache.evaluated import Evaluated
from htl_stability.estimates.tightness import at_best_lambda
from htl_stability.report.figures.canvas import Canvas, curves, heading, legend, log_scale
from htl_stability.report.figures.content import (
    UNDEFINED,
    Caption,
    Sources,
    measured,
    pick,
    span,
    stacked,
)
from htl_stability.report.figures.style import GREY, RED, SYMBOLS, Look

OURS: Look = {"color": RED, "marker": "s", "linewidth": 0.9}
WALD: Look = {"color": GREY, "marker": "v", "linewidth": 0.9}
PICKED: Look = {"linestyle": (0, (3, 1.5)), "markerfacecolor": "white"}
SERIES = {
    "ours": ("", "from V̂, fixed λ", OURS),
    "picked": ("picked_", "from V̂, picked λ", OURS | PICKED),
    "wald": ("wald_", "Wald, fixed λ", WALD),
    "picked_wald": ("picked_wald_", "Wald, picked λ", WALD | PICKED),
}
"""The prefix of each interval's columns, its label and its look."""


def _curves(experiment: Evaluated) -> Iterator[pd.DataFrame]:
    cells = at_best_lambda(experiment.cells)
    about = {
        "lambda": cells["lambda"].to_numpy(),
        "level": 1 - cells["delta"].to_numpy(),
        "dimension": cells["dimension"].to_numpy(),
        "replicates": cells["coverage_replicates"].to_numpy(),
        "experiment": experiment.name,
        "title": experiment.title,
    }
    for panel in ("coverage", "width"):
        for name, (prefix, _, _) in SERIES.items():
            yield measured(panel, name, cells, "m", prefix + panel, **about)


def tabulate(sources: Sources) -> pd.DataFrame:
    return stacked(rows for experiment in sources.experiments for rows in _curves(experiment))


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    columns = table.groupby("experiment", sort=False)
    figure, axes = canvas.panels(
        2, len(columns), wide=len(columns) > 1, height=1.55, sharex="col", sharey="row"
    )
    looks = {
        name: look | {"label": label.replace("V̂", r"$\hat{V}$").replace("λ", r"$\lambda$")}
        for name, (_, label, look) in SERIES.items()
    }
    level, lowest = table["level"].iloc[0], pick(table, panel="coverage")["y"].min()
    for (coverage, width), (_, rows) in zip(axes.T, columns, strict=True):
        curves(coverage, pick(rows, panel="coverage"), looks, log_y=False)
        curves(width, pick(rows, panel="width"), looks, log_y=False)
        coverage.axhline(level, color="black", linewidth=0.5, zorder=0, label="stated level")
        coverage.set_ylim(min(lowest, level) - 0.05, 1.01)
        if rows["x"].min() <= (dimension := rows["dimension"].iloc[0]) <= rows["x"].max():
            for panel in (coverage, width):
                panel.axvline(dimension, color=GREY, linewidth=0.5, linestyle=":", label="$m = d$")
        heading(coverage, rows["title"].iloc[0])
        width.set_xlabel(SYMBOLS["m"])
    log_scale(axes[1, 0], "y", pick(table, panel="width")["y"].to_numpy())
    axes[0, 0].set_ylabel("coverage")
    axes[1, 0].set_ylabel("mean width over true risk")
    legend(figure)
    return figure


def _percent(share: float) -> str:
    return UNDEFINED if pd.isna(share) else f"{share:.0%}"


def caption(table: pd.DataFrame) -> Caption:
    numbers = {"level": f"{100 * table['level'].iloc[0]:g}%"}
    counts = dict.fromkeys(f"{n:,}" for n in table["replicates"].agg(["min", "max"]))
    numbers["samples"] = " to ".join(counts)
    rows = [["Interval", "median coverage", "lowest coverage", "width over risk"]]
    for name, (_, label, _) in SERIES.items():
        coverage, width = (pick(table, panel=p, series=name)["y"] for p in ("coverage", "width"))
        numbers[f"{name}_median"] = _percent(coverage.dropna().median())
        numbers |= {f"{name}_lowest": _percent(coverage.min()), f"{name}_width": span(width)}
        rows.append([label, *(f"{{{name}_{key}}}" for key in ("median", "lowest", "width"))])
    point = (
        "At the median, the {level} interval from V̂ covers the true risk {ours_median} of the "
        "time and Wald's {wald_median}; at worst, {ours_lowest} and {wald_lowest}."
    )
    text = (
        "The fixed λ is the one of least mean risk. The picked λ is each sample's choice by "
        "leave-one-out, which only the interval from V̂ allows for. No sample knows of large errors "
        "that it has not seen. Near m = d an interval can be too wide to be of use. Each point "
        "rests on {samples} samples."
    )
    return Caption(point, text, numbers, rows)
