"""The lecture's closing illustration with real numbers, at three magnifications."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from htl_stability.estimates.confidence import Z95
from htl_stability.estimates.propagation import share_errors
from htl_stability.report.figures.canvas import Canvas, legend
from htl_stability.report.figures.content import Caption, Sources, pick, stacked
from htl_stability.report.figures.style import PINK, Look
from htl_stability.report.formats import brief, number

INTERVALS: dict[str, Look] = {
    "probable": {"label": r"$\pm(\beta + \eta)$, for one $D$", "color": "#F3E0EB"},
    "beta": {"label": r"$\pm\beta$, for its mean", "color": PINK},
    "observed": {"label": "observed $D$", "color": "0.15"},
}


def tabulate(sources: Sources) -> pd.DataFrame:
    """Rows of (part, low, high): the bins with their shares, the intervals and the mean."""
    cell, extra = sources.first.cells.iloc[0], sources.first.extra
    shares, (low, high) = extra["shares"][cell.name], extra["range"][cell.name]
    edges = np.linspace(low, high, len(shares) + 1)
    se = share_errors(shares, cell["kept"], cell["exact"])
    bins = {"part": "bin", "low": edges[:-1], "high": edges[1:], "value": shares, "value_se": se}
    radius, reach = cell["radius_lecture"], Z95 * cell["defect_se"]
    rows = [
        ("probable", -radius, radius, 1 - cell["delta"], np.nan),
        ("beta", -cell["beta"], cell["beta"], np.nan, np.nan),
        ("observed", low, high, np.nan, np.nan),
        ("mean", cell["defect"] - reach, cell["defect"] + reach, cell["defect"], cell["defect_se"]),
    ]
    return stacked([pd.DataFrame(rows, columns=list(bins)), pd.DataFrame(bins)])


def _reach(table: pd.DataFrame, *parts: str) -> float:
    """How far these parts extend from 0."""
    return float(table.loc[table["part"].isin(parts), ["low", "high"]].abs().max().max())


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, axes = canvas.panels(3, 1, wide=False, height=0.95, height_ratios=[1, 1, 4])
    whole, closer, histogram = axes[:, 0]
    parts, bins = table.drop_duplicates("part").set_index("part"), pick(table, part="bin")
    for panel in (whole, closer):
        for level, (name, look) in enumerate(INTERVALS.items()):
            ends = parts.loc[name, ["low", "high"]]
            panel.axvspan(*ends, ymax=1 - 0.25 * level, linewidth=0.3, **look)
        panel.set_yticks([])
        panel.spines["left"].set_visible(False)
    histogram.stairs(bins["value"], [*bins["low"], bins["high"].max()], fill=True, color="0.65")
    mean = parts.loc["mean"]
    histogram.axvspan(mean["low"], mean["high"], color="black", alpha=0.3, linewidth=0)
    histogram.axvline(mean["value"], color="black", linewidth=0.7, label="mean")
    histogram.set(xlabel=r"defect $D = R - \hat{R}$", ylabel="share of samples")
    histogram.locator_params(axis="x", nbins=5)  # its labels can be long
    widest = _reach(table, *INTERVALS)
    whole.set_title("To scale")
    for depth, panel in enumerate(axes[:, 0]):
        if reach := _reach(table, *list(INTERVALS)[depth:]):
            panel.set_xlim(-1.05 * reach, 1.05 * reach)
        if reach and depth:
            panel.set_title(f"Magnified {number(widest / reach, 2)} times")
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    parts = table.drop_duplicates("part").set_index("part")
    numbers = {
        "mean": brief(parts.loc["mean", "value"], parts.loc["mean", "value_se"]),
        "beta": number(parts.loc["beta", "high"]),
        "radius": number(parts.loc["probable", "high"]),
        "confidence": number(parts.loc["probable", "value"], 9),
        "lowest": number(parts.loc["observed", "low"], 2),
        "highest": number(parts.loc["observed", "high"], 2),
    }
    if observed := _reach(table, "observed"):
        times = number(_reach(table, "probable") / observed, 2)
        point = f"The lecture's interval reaches {times} times as far as the largest defect seen."
    else:
        point = "The defect was 0 in every sample."
    text = (
        "The defect is the true risk less the training risk. The lecture puts its mean within β of "
        "zero, and a single one within β + η with probability {confidence}. All three axes are "
        "linear."
    )
    rows = [
        ["Defect", "lecture", "measured"],
        ["mean", "within {beta}", "{mean}"],
        ["one sample", "within {radius}", "{lowest} to {highest}"],
    ]
    return Caption(point, text, numbers, rows)
