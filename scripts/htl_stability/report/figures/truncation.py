"""Finite C against C = ∞, and against plain ridge: the second experiment, which has no source."""

import itertools

import pandas as pd
from matplotlib.figure import Figure

from htl_stability.report.figures.canvas import Canvas, curves, legend
from htl_stability.report.figures.content import (
    Caption,
    Sources,
    largest,
    looseness,
    measured,
    over,
    pick,
    series,
    stacked,
)
from htl_stability.report.figures.style import OTHERS, SERIES, SYMBOLS
from htl_stability.report.formats import clip_name, number

PLAIN, UNCLIPPED = "plain ridge", "HTL, C = ∞"


def tabulate(sources: Sources) -> pd.DataFrame:
    transfer, plain = sources.experiments
    groups = transfer.cells.groupby("clip_rule", sort=False)
    named = {f"HTL, C = {clip_name(str(rule))}": cells for rule, cells in groups}
    parts = []
    for name, cells in (named | {PLAIN: pick(plain.cells, clip_rule="none")}).items():
        parts += [measured(panel, name, cells, "lambda", panel) for panel in ("risk", "moment")]
        parts.append(series("bound", name, cells["lambda"], cells["moment_corrected"]))
    return stacked(parts)


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, (axes,) = canvas.panels(1, 3, sharex=True)
    styles = itertools.cycle(
        [
            SERIES["measured"] | {"zorder": 3, "markersize": 2.2},
            *(o | {"markersize": 5.5} for o in OTHERS[1:]),
        ]
    )
    looks = {
        name: (OTHERS[0] if name == PLAIN else next(styles))
        | {"label": name.replace("C =", "$C$ =").replace("= A", "= $A$")}
        for name in table["series"].unique()
    }
    labels = {
        "risk": ("Measured risk", "true risk $R$"),
        "moment": ("Measured leave-one-out error", SYMBOLS["moment"]),
        "bound": ("What the erratum guarantees", "corrected bound on $V$"),
    }
    for panel, (name, (title, label)) in zip(axes, labels.items(), strict=True):
        curves(panel, pick(table, panel=name), looks)
        panel.set(title=title, xlabel=SYMBOLS["lambda"], ylabel=label)
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    clipped = table["series"].iloc[0]
    shared = set.intersection(*(set(rows["x"]) for _, rows in table.groupby("series")))
    common = table[table["x"].isin(shared)]
    numbers = {
        "measured_ratio": looseness(pick(common, panel="moment"), UNCLIPPED, clipped),
        "bound_ratio": looseness(pick(common, panel="bound"), UNCLIPPED, clipped),
        "plain_ratio": looseness(pick(common, panel="moment"), PLAIN, UNCLIPPED),
    }
    gain = largest(over(pick(common, panel="moment"), UNCLIPPED, clipped))
    if gain > 1.1:
        point = f"Clipping divides the leave-one-out error V by up to {number(gain, 2)}."
    else:
        point = "No gain in the leave-one-out error V from clipping shows here."
    text = (
        "Clipping acts where a fit overshoots, as it does at small λ with about as many features "
        "as points. Plain ridge has no source and no clipping. The bound needs C ≥ A."
    )
    rows = [
        ["Ratio", "range over λ"],
        ["V, unclipped over clipped", "{measured_ratio}"],
        ["corrected bound, unclipped over clipped", "{bound_ratio}"],
        ["V, plain ridge over unclipped HTL", "{plain_ratio}"],
    ]
    return Caption(point, text, numbers, rows)
