"""Where a poor source makes Algorithm 1 worse than ignoring it, and what weighting it does."""

import pandas as pd
from matplotlib.figure import Figure

from htl_stability.cache.evaluated import Evaluated
from htl_stability.report.figures import learning_curves as shared
from htl_stability.report.figures.canvas import Canvas, curves, heading, legend
from htl_stability.report.figures.content import UNDEFINED, Caption, Sources, pick, stacked
from htl_stability.report.figures.style import SYMBOLS

METHODS = ("htl", "weighted")


def _tabulated(experiment: Evaluated) -> pd.DataFrame:
    rows = experiment.table("transfer")
    parts = shared.gains(rows, "per cent", METHODS, "target") if len(rows) else [shared.nothing()]
    count = rows["replicates"].min() if len(rows) else 0
    return stacked(parts).assign(
        experiment=experiment.name, title=experiment.title, replicates=count
    )


def tabulate(sources: Sources) -> pd.DataFrame:
    return stacked(map(_tabulated, sources.experiments))


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    names = table["experiment"].unique()
    figure, axes = canvas.panels(1, len(names), wide=len(names) > 1, height=2)
    for panel, name in zip(axes[0], names, strict=True):
        rows = pick(table, experiment=name)
        curves(panel, rows, shared.LOOKS, log_y=False)
        low, high = panel.get_ylim()
        span = max(high, 0) - min(low, 0)
        panel.set_ylim(min(low, 0) - 0.12 * span, max(high, 0.1 * span))
        shared.shade_losses(panel)
        panel.text(
            0.97, 0.03, "negative transfer", ha="right", transform=panel.transAxes, color="0.35"
        )
        heading(panel, rows["title"].iloc[0])
        panel.set_xlabel(SYMBOLS["m"])
    axes[0, 0].set_ylabel("gain over target alone, %")
    legend(figure)
    return figure


def _point(worst: pd.DataFrame) -> str:
    if worst["y"].isna().all():
        return "These experiments have no curves with a risk to compare."
    plain, weighted = (shared.losses(pick(worst, series=method)) for method in METHODS)
    if plain.empty:
        return "On these rows Algorithm 1 is never clearly worse than ignoring its source."
    harm = "On its worst task a poor source costs Algorithm 1 up to {htl_loss}% more risk than none"
    if weighted.empty:
        return f"{harm}, and there weighting the source removes that loss."
    if pick(worst, series="weighted")["y"].min() > plain["y"].min():
        return harm + "; there weighting the source cuts that to {weighted_loss}%."
    return harm + ", and the weighted method up to {weighted_loss}%."


def caption(table: pd.DataFrame) -> Caption:
    """Its point is about the task on which Algorithm 1 loses most."""
    name = pick(table, series="htl").sort_values("y")["experiment"].head(1)
    worst = table[table["experiment"].isin(name)]
    numbers = {
        f"{method}_loss": shared.worst_loss(pick(worst, series=method)) for method in METHODS
    }
    others = shared.losses(pick(table.drop(worst.index), series="weighted"))
    numbers["weighted_loss_elsewhere"] = shared.worst_loss(others)
    there = table[table["experiment"].isin(others.sort_values("y")["experiment"].head(1))]
    outdone = others["y"].min() < pick(there, series="htl")["y"].min()
    rows = [["task", "HTL's largest loss, %", "the weighted method's"]]
    for _, own in table.groupby("experiment", sort=False):
        losses = [shared.worst_loss(pick(own, series=method)) for method in METHODS]
        rows += [[own["title"].iloc[0], *losses]] * (UNDEFINED not in losses)
    text = (
        "On another task the weighted method itself loses up to {weighted_loss_elsewhere}%"
        + (", more than Algorithm 1 there. " if outdone else ". ")
        + "It averages over how far to trust the source, over λ and over linear and RBF kernels, "
        "so part of its gain is the kernels'. The target alone is linear ridge on the same "
        "samples. Bars show the simulation's error only."
    )
    return Caption(_point(worst), text, numbers, rows)
