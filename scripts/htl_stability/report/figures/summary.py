"""The whole study in two panels: the three rates in λ, and how tight each bound is on real data."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from htl_stability.cache.arrays import read_arrays
from htl_stability.cache.evaluated import Evaluated
from htl_stability.estimates.swaps import swap_curves
from htl_stability.estimates.tightness import at_best_lambda, over_moment
from htl_stability.report.figures import sweep
from htl_stability.report.figures.canvas import Canvas, curves, footnote, log_scale, with_spares
from htl_stability.report.figures.content import (
    REAL,
    UNDEFINED,
    Caption,
    Sources,
    measured,
    near_one,
    over,
    pick,
    series,
    span,
    stacked,
)
from htl_stability.report.figures.style import SERIES, UNRESOLVED, Look
from htl_stability.report.formats import exponent
from htl_stability.theory.names import THEORIES
from htl_stability.theory.setting import Setting

POWERS = {"claimed": -1.0, "corrected": -1.5, "sharp": -0.5}
"""Each theory's exponent of λ in γ, at a finite C."""
_POINTS: Look = SERIES["measured"] | {"linestyle": "none", "markersize": 4, "zorder": 3}
WITNESSES: dict[str, Look] = {
    "beta": _POINTS | {"label": r"uniform stability $\beta$, worst swap", "marker": "v"},
    "moment": _POINTS
    | {"label": "unclipped $V$, rare leverage", "marker": "D", "markerfacecolor": "white"},
    "gamma": _POINTS | {"label": r"stability $\gamma$, sphere"},
}
RING: Look = UNRESOLVED | {"label": "unresolved"}
NO_CASE: Look = {"va": "center", "style": "italic", "color": "0.35"}
ATTAINS = {"beta": -1.5, "moment": -1.0, "gamma": -0.5}
"""The exponent that each of those is built to show."""
WHY_LOWER = "Where corrected lies below claimed, its constant is smaller. Its rate is worse."


def _growth(rows: pd.DataFrame) -> pd.DataFrame:
    """A curve in λ, as factors from its point of largest λ."""
    start = rows.loc[rows["x"].idxmax()]
    scaled = {name: rows[name] / start["y"] for name in ("y", "y_se")}
    return rows.assign(**{"lambda": rows["x"]}, x=start["x"] / rows["x"], **scaled)


def _witness(experiment: Evaluated) -> Iterator[pd.DataFrame]:
    """γ on a sphere that is tied to λ, or the unclipped V under rare leverage, at the largest m."""
    kind, cells, slopes = experiment.about["kind"], experiment.cells, experiment.table("slopes")
    if kind not in ("sphere", "rare_leverage"):
        return
    quantity = "gamma" if kind == "sphere" else "moment"
    # A slope has a rate beside it only if all its cells meet the rates' conditions.
    slopes = pick(slopes, quantity=quantity, against="lambda").dropna(subset=["slope", "sharp"])
    slopes = slopes if kind == "sphere" else pick(slopes, clip_rule="none")
    for fit in slopes.sort_values("m", ascending=False, kind="stable").to_dict("records"):
        line = pick(cells, **{key: fit[key] for key in ("setting", "m", "clip_rule")})
        if kind == "rare_leverage" or line["dimension"].nunique() > 1:
            yield measured("rates", quantity, line, "lambda", quantity).assign(
                experiment=experiment.name,
                exponent=sweep.slope_in_words(fit),
                attains=sweep.follows(fit, ATTAINS[quantity]),
            )


def _rates(sources: Sources) -> pd.DataFrame:
    swaps = swap_curves(read_arrays(str(sources.constructed), "swaps"))
    slope = swaps["attained_slope"].iloc[0]
    found = {
        "beta": series("rates", "beta", swaps["lambda"], swaps["attained"]).assign(
            exponent=exponent(slope), attains=abs(slope - ATTAINS["beta"]) <= sweep.NEAR
        )
    }
    for experiment in sources.experiments:
        for rows in _witness(experiment):
            found.setdefault(rows["series"].iloc[0], rows)
    points = stacked(_growth(found[name]) for name in WITNESSES if name in found)
    ends = np.array([1, points["x"].max()])
    return stacked([*(series("rates", t, ends, ends**-p) for t, p in POWERS.items()), points])


def _tightness(experiments: Sequence[Evaluated]) -> Iterator[pd.DataFrame]:
    real = [each for each in experiments if each.about["kind"] in REAL]
    data = "real data" if real else "this study's populations"
    if {each.about["kind"] for each in real} == {"table"}:
        data = "your table" if len(real) == 1 else "your tables"
    names = [*sweep.bounds_on("moment"), "empirical"]
    for experiment in real or experiments:
        cells = at_best_lambda(experiment.cells)
        ratios = over_moment(cells, names)
        for name in names:
            yield series("tightness", name, cells["m"], ratios[name], ratios[f"{name}_se"]).assign(
                **{"lambda": cells["lambda"].to_numpy()},
                strong_ridge=Setting.of(cells).strong_ridge,
                unresolved=ratios[f"{name}_unresolved"].to_numpy(),
                experiment=experiment.name,
                data=data,
            )


def tabulate(sources: Sources) -> pd.DataFrame:
    return stacked([_rates(sources), *_tightness(sources.experiments)])


def _draw_rates(axes: Axes, rows: pd.DataFrame) -> None:
    curves(axes, rows, {t: SERIES[t] | {"label": None} for t in POWERS} | WITNESSES)
    for theory, power in POWERS.items():
        end = pick(rows, series=theory).iloc[-1]
        axes.annotate(
            f"{THEORIES[theory]}\n$1/\\lambda^{{{-power:g}}}$".replace("^{1}", ""),
            (end["x"], end["y"]),
            (5, 0),
            textcoords="offset points",
            va="center",
        )
    axes.legend(loc="upper left", handlelength=1, borderaxespad=0.2)
    axes.set(xlabel=r"factor by which $\lambda$ falls", ylabel="factor of growth")
    axes.set_title("Three rates, and what grows at each")


def _draw_tightness(axes: Axes, table: pd.DataFrame) -> None:
    """A row of dots for each bound, with a dot for each experiment and m."""
    looks, labels = with_spares(table), []
    for level, (name, rows) in enumerate(table.groupby("series", sort=False)):
        colour, ratios = looks[str(name)]["color"], rows["y"].to_numpy()
        heights = level + 0.22 * np.sin(2.4 * np.arange(len(rows)))  # so that few dots overlap
        strong, unresolved = (rows[key].eq(True) for key in ("strong_ridge", "unresolved"))
        for chosen, face in ((~strong, "white"), (strong, colour)):
            axes.plot(ratios[chosen], heights[chosen], "o", color=colour, markerfacecolor=face)
        if unresolved.any():
            axes.plot(ratios[unresolved], heights[unresolved], **RING)
        labels.append(r"mean of $\hat{V}$" if name == "empirical" else looks[str(name)]["label"])
        if rows["y"].isna().all():
            axes.text(0.1, level, "no case", transform=axes.get_yaxis_transform(), **NO_CASE)
        elif name == "empirical":  # too narrow to read off the axis
            end = (rows["y"].max(), level)
            axes.annotate(near_one(ratios), end, (6, 0), textcoords="offset points", va="center")
    for label, face in ((r"$\lambda \geq 1/m$", "black"), (r"$\lambda < 1/m$", "white")):
        axes.plot([], [], "o", color="black", markerfacecolor=face, label=label)
    entries = dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
    place: Look = {"loc": "upper right", "ncols": 3, "handlelength": 0.8, "borderaxespad": 0}
    axes.legend(entries.values(), entries, **place)
    axes.axvline(1, color="black", linewidth=0.5, zorder=0)
    log_scale(axes, "x", np.append(table["y"], [1, 10]))
    axes.set_yticks(range(len(labels)), labels, size="medium")
    axes.tick_params("y", length=0)
    axes.spines["left"].set_visible(False)
    axes.set(ylim=(len(labels) - 0.5, -1), xlabel="bound over measured $V$")
    axes.set_title(rf"Bounds on {table['data'].iloc[0]}, at the best $\lambda$")


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, (axes,) = canvas.panels(1, 2, height=2.1)
    _draw_rates(axes[0], pick(table, panel="rates"))
    _draw_tightness(axes[1], pick(table, panel="tightness"))
    if (over(pick(table, panel="tightness"), "corrected", "claimed") < 1).any():
        footnote(figure, WHY_LOWER)
    return figure


def caption(table: pd.DataFrame) -> Caption:
    dots = pick(table, panel="tightness")
    ratios = {str(name): rows["y"] for name, rows in dots.groupby("series", sort=False)}
    labels = {name: f"the {THEORIES.get(name, name)} bound" for name in ratios}
    labels["empirical"] = "the mean of V̂"
    numbers = {"data": dots["data"].iloc[0]}
    rows = [["Median ratio to V", "best λ ≥ 1/m", "best λ < 1/m"]]
    for name, values in ratios.items():
        words = near_one if name == "empirical" else span
        numbers[name] = words(values)
        strong = dots.loc[values.index, "strong_ridge"].eq(True)
        for key, chosen in (("strong", strong), ("weak", ~strong)):
            numbers[f"median_{name}_{key}"] = words([values[chosen].dropna().median()])
        label = labels[name].removeprefix("the ")
        rows.append([label, f"{{median_{name}_strong}}", f"{{median_{name}_weak}}"])
    # In each case, the smallest of the bounds that need no sample.
    best = np.fmin.reduce([ratios[name].to_numpy() for name in sweep.bounds_on("moment")])
    numbers |= {"best": span(best), "median_best": span([pd.Series(best).dropna().median()])}
    for name in WITNESSES:
        points = pick(table, panel="rates", series=name)
        attained = len(points) and points["attains"].all()
        numbers[f"{name}_attains"] = points["exponent"].iloc[0] if attained else UNDEFINED

    if numbers["gamma_attains"] == UNDEFINED:
        point = (
            "The erratum's rate in λ is weaker than the claimed one, the sharpened rate stronger"
        )
    else:
        point = "Even on the sphere, its hardest case, stability γ grows only at the sharpened rate"
    # Compared only where all that apply anywhere apply together.
    together = pd.DataFrame({name: y.to_numpy() for name, y in ratios.items() if (y > 0).any()})
    if len(together := together[(together > 0).all(axis=1)]):
        nearest = str(together.map(np.log).median().abs().idxmin())
        point += f"; on {{data}}, {labels[nearest]} comes nearest to V"
    tested = "only γ tests them" if len(pick(table, series="gamma")) else "none tests γ's rate"
    text = (
        "Left: the three rates for γ, through one point. Each set of marks measures the quantity "
        f"that it names, so {tested}. Right: a dot for each experiment and m. The claimed bound "
        "needs λ ≥ 1/m. V̂ comes from the sample, and its mean bounds V̄, a close relative of V."
    )
    return Caption(f"{point}.", text, numbers, rows)
