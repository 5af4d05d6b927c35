"""Each bound on V over the measured V, at the best λ, against m."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from htl_stability.cache.evaluated import Evaluated
from htl_stability.estimates.tightness import at_best_lambda, over_moment
from htl_stability.report.figures import sweep
from htl_stability.report.figures.canvas import Canvas, curves, heading, legend, with_spares
from htl_stability.report.figures.content import (
    UNDEFINED,
    Caption,
    Sources,
    near_one,
    pick,
    series,
    span,
    stacked,
)
from htl_stability.report.figures.style import SYMBOLS
from htl_stability.theory.names import THEORIES


def _ratios(experiment: Evaluated) -> Iterator[pd.DataFrame]:
    cells, names = at_best_lambda(experiment.cells), [*sweep.bounds_on("moment"), "empirical"]
    ratios = over_moment(cells, names)
    for name in names:
        yield series(experiment.name, name, cells["m"], ratios[name], ratios[f"{name}_se"]).assign(
            **{"lambda": cells["lambda"].to_numpy()},
            unresolved=ratios[f"{name}_unresolved"].to_numpy(),
            experiment=experiment.name,
            title=experiment.title,
        )


def tabulate(sources: Sources) -> pd.DataFrame:
    return stacked(rows for experiment in sources.experiments for rows in _ratios(experiment))


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    panels = table.groupby("panel", sort=False)
    figure, axes = canvas.panels(
        2, len(panels), wide=len(panels) > 1, height=1.55, sharex="col", height_ratios=[3, 2]
    )
    # The claimed bound applies only where the best λ is at least 1/m, which can be a single m.
    looks = with_spares(table)
    looks["claimed"] = looks["claimed"] | {"marker": "D", "markersize": 2.5}
    for (every, close), (_, rows) in zip(axes.T, panels, strict=True):
        curves(every, rows.assign(unresolved=False, y_se=0), looks)
        curves(close, pick(rows, series="empirical"), looks, log_y=False)
        heading(every, rows["title"].iloc[0])
        close.set_xlabel(SYMBOLS["m"])
        sweep.mark_one(every)
        close.axhline(1, color="black", linewidth=0.5, zorder=0)
    ends = [0.9, 1.1, *(end for close in axes[1] for end in close.get_ylim())]
    for close in axes[1]:
        close.set_ylim(min(ends), max(ends))
    axes[0, 0].set_ylabel("bound over measured $V$")
    axes[1, 0].set_ylabel(r"$\hat{V}$ alone, magnified")
    sweep.explain_order(figure, table)
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    labels = {name: f"{THEORIES.get(name, name)} bound" for name in sweep.bounds_on("moment")}
    numbers, rows = dict[str, str](), [["Ratio to V", "range", "median"]]
    for name, label in (labels | {"empirical": "mean of V̂"}).items():
        ratios, words = pick(table, series=name)["y"], near_one if name == "empirical" else span
        numbers |= {name: words(ratios), f"median_{name}": words([ratios.dropna().median()])}
        rows.append([label, f"{{{name}}}", f"{{median_{name}}}"])
    others = table[table["series"] != "empirical"]
    numbers["best"] = span(others.groupby(["panel", "x"])["y"].min())
    if UNDEFINED in (numbers["empirical"], numbers["best"]):
        point = "The measured V is 0, so no bound can be compared with it."
    else:
        point = (
            "At the best λ, the mean of the sample's own bound V̂ is {empirical} times V, and the "
            "smallest of the other bounds {best} times."
        )
    text = (
        "The best λ has the least mean risk. Where it is below 1/m, the claimed bound does not "
        "apply, and the sharpened one can exceed the corrected. The mean of V̂ bounds V̄, a close "
        "relative of V, so its ratio can fall below 1. Bars are 95% intervals."
    )
    return Caption(point, text, numbers, rows)
