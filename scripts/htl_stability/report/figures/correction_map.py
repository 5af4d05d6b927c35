"""The claimed bound against the corrected one over (m, λ), at an experiment's R′, A and C."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from htl_stability.bounds import BOUNDS
from htl_stability.report.figures.canvas import Canvas, footnote, legend, log_scale, with_spares
from htl_stability.report.figures.content import Caption, Sources
from htl_stability.report.figures.style import SYMBOLS, Look
from htl_stability.report.figures.sweep import WHY_LOWER, bounds_on, ceiling
from htl_stability.report.formats import number
from htl_stability.theory.names import QUANTITIES, THEORIES
from htl_stability.theory.setting import Setting

COSTS = (1, 3, 10, 30, 100)
"""Where the shade changes. The shades darken steadily, so they survive greyscale."""
SHADES = ("#F2F0EB", "#C6DBEF", "#9ECAE1", "#6BAED6", "#3182BD", "#08519C")
EQUAL: Look = {"label": "corrected = claimed", "color": "black", "linewidth": 0.7}
EDGE: Look = {"label": r"$\lambda = 1/m$", "color": "black", "linewidth": 0.6, "linestyle": ":"}


def tabulate(sources: Sources) -> pd.DataFrame:
    cell = sources.first.cells.iloc[0]
    m, lam = np.meshgrid(np.round(10 ** (np.arange(8, 65) / 8)), 10 ** (np.arange(-48, 9) / 8))
    table = pd.DataFrame({"m": m.ravel(), "lambda": lam.ravel()})
    table = table.assign(**{key: cell[key] for key in ("clip", "source_risk", "residual_bound")})
    s = Setting.of(table)
    names = [*(f"{q}_{name}" for q in QUANTITIES for name in bounds_on(q)), "largest_loss"]
    table = table.assign(**{name: BOUNDS[name](s) for name in names})
    return table.assign(cost=table["moment_corrected"] / table["moment_claimed"])


def _logs(table: pd.DataFrame, values: pd.Series) -> tuple[np.ndarray, ...]:
    logs = table[["lambda", "m"]].assign(log=np.log10(values.where(values > 0)))
    grid = logs.pivot(index="lambda", columns="m", values="log")
    return grid.columns.to_numpy(), grid.index.to_numpy(), grid.to_numpy()


def _where_one(axes: Axes, table: pd.DataFrame, ratios: pd.Series, look: Look) -> None:
    """The curve along which a ratio is 1, and its entry in the legend."""
    m, lam, logs = _logs(table, ratios)
    if (logs < 0).any() and (logs > 0).any():
        dashes, width = [look.get("linestyle", "solid")], look.get("linewidth", 1.2)
        axes.contour(m, lam, logs, [0], colors=look["color"], linestyles=dashes, linewidths=width)
        axes.plot([], [], **look)[0].set_marker("")


def _label(axes: Axes) -> Look:
    """The look of a region's name, placed by shares of the panel."""
    return {"transform": axes.transAxes, "style": "italic"}


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, (axes,) = canvas.panels(1, 3, height=2.3, sharex=True, sharey=True)
    m, lam, cost = _logs(table, table["cost"])
    if np.isfinite(cost).any():
        filled = axes[0].contourf(m, lam, cost, np.log10(COSTS), colors=SHADES, extend="both")
        figure.colorbar(filled, ax=axes[0], pad=0.02).set_ticklabels([f"×{c}" for c in COSTS])
    _where_one(axes[0], table, table["cost"], EQUAL)
    axes[0].set(title="Corrected over claimed, for $V$", ylabel=SYMBOLS["lambda"])
    axes[0].text(0.04, 0.04, "no claim", **_label(axes[0]))
    if (cost[-1] < 0).all():
        axes[0].text(0.96, 0.9, "corrected is lower", **_label(axes[0]), ha="right")
    looks = with_spares(pd.DataFrame({"series": bounds_on("gamma") + bounds_on("moment")}))
    for panel, quantity, symbol in zip(axes[1:], QUANTITIES, (r"$\gamma$", "$V$"), strict=True):
        for name in bounds_on(quantity):
            ratios = table[f"{quantity}_{name}"] / ceiling(table, quantity)
            _where_one(panel, table, ratios, looks[name])
        panel.set_title(f"Where a bound on {symbol} is of use")
        panel.text(0.04, 0.04, "says\nnothing", **_label(panel))
        panel.text(0.96, 0.9, "of use", **_label(panel), ha="right")
    for panel in axes:
        panel.plot(m, 1 / m, **EDGE)
        log_scale(panel, "x", m)
        log_scale(panel, "y", lam)
        panel.set(xlabel=SYMBOLS["m"], xlim=m[[0, -1]], ylim=lam[[0, -1]])
    if (table["cost"] < 1).any():
        footnote(figure, WHY_LOWER)
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    row = table[np.isclose(table["lambda"], 1e-3, atol=0)]
    cost = row["cost"].iloc[-1]
    numbers = {key: number(table[key].iloc[0]) for key in ("source_risk", "residual_bound")}
    numbers["cost"] = number(cost, 2)
    rows = [["Bound on V", "First m of use at λ = 0.001"]]
    for name in bounds_on("moment"):
        useful = row.loc[row[f"moment_{name}"] < ceiling(row, "moment"), "m"]
        numbers[f"first_m_{name}"] = number(useful.min(), 2) if len(useful) else "none shown"
        rows.append([THEORIES.get(name, name), f"{{first_m_{name}}}"])
    if np.isnan(cost):
        point = "The two papers' bounds on V cannot be compared here: they need C ≥ A and R′ > 0."
    elif cost > 1:
        point = "The correction costs most at small λ: a factor of {cost} at λ = 0.001 and large m."
    else:
        point = "With these constants the correction costs nothing at λ = 0.001 and large m."
    text = (
        "These are bounds alone, with R′ = {source_risk} and A = {residual_bound}. Middle and "
        "right: a bound is below the trivial one, and so of use, only to the right of its curve. "
        "The 2013 paper makes no claim for λ < 1/m."
    )
    return Caption(point, text, numbers, rows)
