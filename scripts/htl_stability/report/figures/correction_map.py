"""The claimed bound against the corrected one over (m, λ), at an experiment's R′, A and C."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import TwoSlopeNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator

from htl_stability.bounds import BOUNDS
from htl_stability.report.figures.canvas import Canvas, legend
from htl_stability.report.figures.content import Caption, Sources
from htl_stability.report.figures.style import SERIES, SYMBOLS
from htl_stability.report.formats import number
from htl_stability.theory.names import QUANTITIES, THEORIES
from htl_stability.theory.setting import Setting


def tabulate(sources: Sources) -> pd.DataFrame:
    cell = sources.first.cells.iloc[0]
    m, lam = np.meshgrid(np.round(10 ** (np.arange(8, 65) / 8)), 10 ** (np.arange(-48, 9) / 8))
    table = pd.DataFrame({"m": m.ravel(), "lambda": lam.ravel()})
    table = table.assign(**{key: cell[key] for key in ("clip", "source_risk", "residual_bound")})
    s = Setting.of(table)
    table = table.assign(**{name: bound(s) for name, bound in BOUNDS.items() if name != "beta"})
    return table.assign(cost=table["moment_corrected"] / table["moment_claimed"])


def _logs(table: pd.DataFrame, values: pd.Series) -> tuple[np.ndarray, ...]:
    logs = table.assign(log=np.log10(values.where(values > 0)))
    grid = logs.pivot(index="lambda", columns="m", values="log")
    return grid.columns.to_numpy(), grid.index.to_numpy(), grid.to_numpy()


def _informative(axes: Axes, table: pd.DataFrame, quantity: str) -> None:
    ceiling = table["largest_loss"] ** (1 if quantity == "gamma" else 2)
    for theory in THEORIES:
        m, lam, logs = _logs(table, table[f"{quantity}_{theory}"] / ceiling)
        look = SERIES[theory]
        if (logs < 0).any() and (logs > 0).any():
            axes.contourf(m, lam, logs, [-300, 0], colors=look["color"], alpha=0.13)
            dashes, width = [look.get("linestyle", "solid")], look.get("linewidth", 1.2)
            axes.contour(
                m, lam, logs, [0], colors=look["color"], linestyles=dashes, linewidths=width
            )
        axes.plot([], [], **look)


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, (axes,) = canvas.panels(1, 3, height=2.2, sharex=True, sharey=True)
    m, lam, cost = _logs(table, table["cost"])
    top = max(1.0, np.nan_to_num(cost).max())
    levels = MaxNLocator(12, steps=[1, 2.5, 5, 10]).tick_values(-0.5, top)
    colours = {"cmap": sns.color_palette("vlag", as_cmap=True), "norm": TwoSlopeNorm(0, -top, top)}
    if np.isfinite(cost).any():
        filled = axes[0].contourf(m, lam, cost, levels, **colours)
        axes[0].contour(m, lam, cost, [0], colors="black", linewidths=0.5)
        ticks, powers = MaxNLocator(integer=True), FuncFormatter(lambda v, _: f"{10**v:g}")
        figure.colorbar(filled, ax=axes[0], pad=0.02, ticks=ticks, format=powers)
    axes[0].set(title="corrected / claimed bound on $V$", ylabel=SYMBOLS["lambda"])
    for panel, quantity, title in zip(
        axes[1:], QUANTITIES, (r"$\gamma$ below $M$", "$V$ below $M^2$"), strict=True
    ):
        _informative(panel, table, quantity)
        panel.set_title(f"shaded: bound on {title}")
    for panel in axes:
        panel.plot(m, 1 / m, color="black", linewidth=0.6, linestyle=":", label=r"$\lambda = 1/m$")
        panel.set(
            xscale="log", yscale="log", xlabel=SYMBOLS["m"], xlim=m[[0, -1]], ylim=lam[[0, -1]]
        )
        panel.xaxis.set_major_locator(LogLocator(base=100))
        panel.minorticks_off()
    legend(figure)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    row = table[np.isclose(table["lambda"], 1e-3, atol=0)]
    numbers = {"cost": number(row["cost"].iloc[-1], 2)}
    for theory in THEORIES:
        useful = row.loc[row[f"moment_{theory}"] < row["largest_loss"] ** 2, "m"]
        numbers[f"first_m_{theory}"] = number(useful.min(), 2) if len(useful) else "none shown"
    for key in ("source_risk", "residual_bound"):
        numbers[key] = number(table[key].iloc[0])
    text = (
        "Bounds alone, with R′ = {source_risk} and A = {residual_bound}. Left: the correction "
        "costs most at small λ, a factor of {cost} at λ = 0.001 and large m, while outside the "
        "thin line the corrected bound is the smaller. Middle and right: each bound is of use only "
        "to the right of its curve. At λ = 0.001 the first m of the grid at which the bound on V "
        "is of use is {first_m_claimed} (claimed), {first_m_corrected} (corrected) and "
        "{first_m_sharp} (sharpened). The claimed bounds need λ ≥ 1/m."
    )
    return Caption("What the correction costs", text, numbers)
