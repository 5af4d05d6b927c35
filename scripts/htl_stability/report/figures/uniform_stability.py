"""The attained β against its bound, and the replace-one change in the defect against 2β + M/m."""

import pandas as pd
from matplotlib.figure import Figure

from htl_stability.bounds import defect_change
from htl_stability.cache.arrays import read_arrays
from htl_stability.estimates.swaps import swap_curves
from htl_stability.report.figures.canvas import Canvas, curves, legend
from htl_stability.report.figures.content import Caption, Sources, looseness, pick, series, stacked
from htl_stability.report.figures.style import LECTURE, SERIES, SYMBOLS
from htl_stability.report.figures.sweep import NEAR
from htl_stability.report.formats import exponent, number
from htl_stability.theory.setting import Setting

LOOKS = {
    "attained": SERIES["measured"],
    "beta": SERIES["sharp"] | {"label": r"bound on $\beta$"},
    "largest": SERIES["measured"],
    "theorem10": LECTURE | {"label": r"lecture: $2\beta + M/m$"},
}


def tabulate(sources: Sources) -> pd.DataFrame:
    swaps, cells = swap_curves(read_arrays(str(sources.constructed), "swaps")), sources.first.cells
    parts = [
        series(
            "beta", name, swaps["lambda"], swaps[name], slope=swaps[f"{name}_slope"], m=swaps["m"]
        )
        for name in ("attained", "beta")
    ]
    more = {"samples": cells["audited"].to_numpy()}
    parts.append(series("defect", "largest", cells["m"], cells["swap_defect"], **more))
    parts.append(series("defect", "theorem10", cells["m"], defect_change(Setting.of(cells))))
    return stacked(parts)


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, (axes,) = canvas.panels(1, 2, height=2.1)
    for panel, name in zip(axes, ("beta", "defect"), strict=True):
        curves(panel, pick(table, panel=name), LOOKS)
    axes[0].set(xlabel=SYMBOLS["lambda"], ylabel="change in the loss")
    axes[1].set(xlabel=SYMBOLS["m"], ylabel="change in the defect $D$")
    axes[0].set_title("A swap built to be the worst")
    axes[1].set_title("The largest of many random swaps")
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    left, right = pick(table, panel="beta"), pick(table, panel="defect")
    numbers = {
        f"{n}_slope": exponent(pick(left, series=n)["slope"].iloc[0]) for n in ("attained", "beta")
    }
    numbers |= {
        "m": number(left["m"].iloc[0]),
        "beta_ratio": looseness(left, "beta", "attained"),
        "samples": number(right["samples"].min(), 8),
        "defect_ratio": looseness(right, "theorem10", "largest"),
    }
    if abs(pick(left, series="attained")["slope"].iloc[0] + 1.5) <= NEAR:
        point = "The erratum's exponent, −1.5, is real for uniform stability: "
    else:
        point = "For uniform stability, "
    point += "the effect of one swap has exponent {attained_slope} in λ."
    text = (
        "Its bound has {beta_slope}. But β is a worst case where γ and V "
        "are averages. Left: an exact construction with m = {m} and C = A = 1. Right: the "
        "lecture's Theorem 10, against {samples} random swaps. Both measurements are lower "
        "estimates of a supremum."
    )
    rows = [
        ["Bound", "Ratio to the measurement"],
        ["on β", "{beta_ratio}"],
        ["on the change in the defect", "{defect_ratio}"],
    ]
    return Caption(point, text, numbers, rows)
