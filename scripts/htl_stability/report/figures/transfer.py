"""Risk against m for the source alone, the target alone and HTL, with λ chosen by leave-one-out."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from htl_stability.report.figures.canvas import Canvas, curves, legend
from htl_stability.report.figures.content import Caption, Sources, measured, pick, series, stacked
from htl_stability.report.figures.style import GREY, OTHERS, SERIES, SYMBOLS
from htl_stability.report.formats import estimate, number

LOOKS = {
    "source": {"label": "source alone", "color": GREY, "linestyle": (0, (3, 1.5))},
    "target": OTHERS[0] | {"label": "target alone"},
    "htl_unclipped": OTHERS[1] | {"label": r"HTL, $C = \infty$", "markersize": 4.5},
    "htl": SERIES["measured"] | {"label": "HTL, clipped", "markersize": 2.2},
}


def tabulate(sources: Sources) -> pd.DataFrame:
    parts = []
    for experiment in sources.experiments:
        rows = experiment.table("transfer")
        methods = ["htl_unclipped", *(["htl"] if np.isfinite(rows["clip"]).all() else [])]
        more = {"experiment": experiment.name, "replicates": rows["replicates"].to_numpy()}
        parts.append(series("risk", "source", rows["m"], rows["source_risk"], **more))
        parts += [measured("risk", m, rows, "m", f"{m}_risk", **more) for m in ("target", *methods)]
        parts += [measured("gain", m, rows, "m", f"{m}_gain", **more) for m in methods]
    return stacked(parts)


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    names = table["experiment"].unique()
    figure, axes = canvas.panels(2, len(names), wide=len(names) > 1, height=1.6, sharex="col")
    for (risk, gain), name in zip(axes.T, names, strict=True):
        curves(risk, pick(table, experiment=name, panel="risk"), LOOKS)
        curves(gain, pick(table, experiment=name, panel="gain"), LOOKS, log_y=False)
        gain.axhline(0, color=LOOKS["target"]["color"], linewidth=0.6, zorder=0)
        risk.set_title(name)
        gain.set_xlabel(SYMBOLS["m"])
    axes[0, 0].set_ylabel("true risk $R$")
    axes[1, 0].set_ylabel("gain over target alone")
    figure.align_ylabels()
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    numbers = {"replicates": f"{table['replicates'].min():,}"}
    text = (
        "λ is chosen by leave-one-out inside each of {replicates} samples. The target alone is "
        "ridge with a free intercept, on the same samples. Below, its risk less HTL's, with paired "
        "intervals: under zero is negative transfer."
    )
    for position, name in enumerate(table["experiment"].unique(), 1):
        gains, key = pick(table, experiment=name, panel="gain"), f"column{position}"
        first = pick(gains, series=gains["series"].iloc[-1]).iloc[0]
        numbers |= {
            f"{key}_gain": estimate(first["y"], first["y_se"]),
            f"{key}_m": number(first["x"], 8),
        }
        text += f" On {name} the gain at m = {{{key}_m}} is {{{key}_gain}}."
    return Caption("Does transfer help?", text, numbers)
