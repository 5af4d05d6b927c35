"""The lecture's closing illustration, with real numbers."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from htl_stability.estimates.confidence import Z95
from htl_stability.report.figures.canvas import Canvas
from htl_stability.report.figures.content import Caption, Sources, pick, stacked
from htl_stability.report.figures.style import GREEN, GREY, RED
from htl_stability.report.formats import estimate, number

INTERVALS = {
    "probable": (r"$[-\beta-\eta,\ \beta+\eta]$", RED),
    "beta": (r"$[-\beta,\ \beta]$", GREEN),
    "observed": ("observed $D$", GREY),
}


def tabulate(sources: Sources) -> pd.DataFrame:
    """Rows of (part, low, high): the bins with their shares, the intervals and the mean."""
    cell, extra = sources.first.cells.iloc[0], sources.first.extra
    shares, (low, high) = extra["shares"][cell.name], extra["range"][cell.name]
    edges = np.linspace(low, high, len(shares) + 1)
    se = np.sqrt(shares * (1 - shares) / cell["kept"]) * (not cell["exact"])
    bins = {"part": "bin", "low": edges[:-1], "high": edges[1:], "value": shares, "value_se": se}
    radius, reach = cell["radius_lecture"], Z95 * cell["defect_se"]
    rows = [
        ("probable", -radius, radius, 1 - cell["delta"], np.nan),
        ("beta", -cell["beta"], cell["beta"], np.nan, np.nan),
        ("observed", low, high, np.nan, np.nan),
        ("mean", cell["defect"] - reach, cell["defect"] + reach, cell["defect"], cell["defect_se"]),
    ]
    return stacked([pd.DataFrame(rows, columns=list(bins)), pd.DataFrame(bins)])


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, axes = canvas.panels(2, 1, wide=False, height=1.35, height_ratios=[1, 1.5])
    (ranges,), (histogram,) = axes
    parts, bins = table.drop_duplicates("part").set_index("part"), pick(table, part="bin")
    for height, (name, (_, colour)) in enumerate(INTERVALS.items()):
        ends = parts.loc[name, ["low", "high"]]
        ranges.plot(ends, [-height] * 2, color=colour, marker="|", markersize=7, linewidth=2)
    ranges.set_yticks(-np.arange(len(INTERVALS)), [label for label, _ in INTERVALS.values()])
    spread = parts.loc["observed", ["low", "high"]].abs().max()
    if spread > 0:
        linear = 10 ** np.floor(np.log10(spread))
        ranges.set_xscale("symlog", linthresh=linear)
        decades = max(0, int(np.log10(parts.loc["probable", "high"] / linear)))
        ticks = linear * 10.0 ** np.arange(decades, 0, -max(1, (decades + 1) // 2))
        ranges.set_xticks([*-ticks, 0, *ticks])
    ranges.set(ylim=(-2.5, 0.5), xlabel="defect, on a symmetric log scale")
    if bins["high"].max() > bins["low"].min():
        centres, edges = (bins["low"] + bins["high"]) / 2, [*bins["low"], bins["high"].max()]
        sns.histplot(
            x=centres, weights=bins["value"], bins=edges, color="0.7", linewidth=0, ax=histogram
        )
    mean = parts.loc["mean"]
    histogram.axvspan(mean["low"], mean["high"], color="black", alpha=0.3, linewidth=0)
    for panel in (ranges, histogram):
        panel.axvline(mean["value"], color="black", linewidth=0.7, label="mean")
    histogram.legend(loc="lower right", bbox_to_anchor=(1, 0.92), handlelength=1.2)
    histogram.set(xlabel=r"defect $D = R - \hat{R}$", ylabel="share of samples")
    return figure


def caption(table: pd.DataFrame) -> Caption:
    parts = table.drop_duplicates("part").set_index("part")
    numbers = {
        "mean": estimate(parts.loc["mean", "value"], parts.loc["mean", "value_se"]),
        "beta": number(parts.loc["beta", "high"]),
        "radius": number(parts.loc["probable", "high"]),
        "confidence": number(parts.loc["probable", "value"], 9),
        "lowest": number(parts.loc["observed", "low"], 2),
        "highest": number(parts.loc["observed", "high"], 2),
    }
    text = (
        "The lecture puts the mean defect within β = {beta} of zero, and a single one within "
        "β + η = {radius} with probability {confidence}. The mean is {mean}, and the samples range "
        "from {lowest} to {highest}."
    )
    return Caption("The defect and its two intervals", text, numbers)
