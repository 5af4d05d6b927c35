"""The attained β against its bound, and the replace-one change in the defect against 2β + M/m."""

import pandas as pd
from matplotlib.figure import Figure

from htl_stability.bounds import beta, defect_change
from htl_stability.cache.arrays import read_arrays
from htl_stability.estimates.slopes import log_slope
from htl_stability.report.figures.canvas import Canvas, curves
from htl_stability.report.figures.content import Caption, Sources, looseness, pick, series, stacked
from htl_stability.report.figures.style import RED, SERIES, SYMBOLS
from htl_stability.report.formats import number
from htl_stability.theory.setting import Setting

LOOKS = {
    "attained": SERIES["measured"] | {"label": "attained by one swap"},
    "beta": SERIES["sharp"] | {"label": r"bound on $\beta$"},
    "largest": SERIES["measured"] | {"label": "largest observed"},
    "theorem10": {"label": r"$2\beta + M/m$", "color": RED, "linestyle": (0, (8, 2))},
}


def tabulate(sources: Sources) -> pd.DataFrame:
    swaps, cells = read_arrays(str(sources.constructed), "swaps"), sources.first.cells
    lam, values = swaps["lambda"], {"attained": swaps["swap_loss"], "beta": beta(Setting.of(swaps))}
    parts = [
        series("beta", n, lam, y, slope=log_slope(lam, y), m=swaps["m"]) for n, y in values.items()
    ]
    more = {"samples": cells["audited"].to_numpy()}
    parts.append(series("defect", "largest", cells["m"], cells["swap_defect"], **more))
    parts.append(series("defect", "theorem10", cells["m"], defect_change(Setting.of(cells))))
    return stacked(parts)


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, (axes,) = canvas.panels(1, 2, height=2.1)
    for panel, name in zip(axes, ("beta", "defect"), strict=True):
        curves(panel, pick(table, panel=name), LOOKS)
        panel.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    axes[0].set(xlabel=SYMBOLS["lambda"], ylabel="change in the loss")
    axes[1].set(xlabel=SYMBOLS["m"], ylabel="change in the defect $D$")
    return figure


def caption(table: pd.DataFrame) -> Caption:
    left, right = pick(table, panel="beta"), pick(table, panel="defect")
    numbers = {
        f"{n}_slope": number(pick(left, series=n)["slope"].iloc[0]) for n in ("attained", "beta")
    }
    numbers |= {
        "m": number(left["m"].iloc[0]),
        "beta_ratio": looseness(left, "beta", "attained"),
        "samples": number(right["samples"].min(), 8),
        "defect_ratio": looseness(right, "theorem10", "largest"),
    }
    text = (
        "The erratum's exponent 1.5 is real for uniform stability. Left: replacing one of m = {m} "
        "constructed points, with C = A = 1, changes a loss with exponent {attained_slope} in λ, "
        "computed exactly; the bound has {beta_slope} and is {beta_ratio} times as large. Right: "
        "the bound of the lecture's Theorem 10 is {defect_ratio} times the largest change in the "
        "defect over {samples} random swaps. Both measurements are lower estimates of a supremum."
    )
    return Caption("Uniform stability", text, numbers)
