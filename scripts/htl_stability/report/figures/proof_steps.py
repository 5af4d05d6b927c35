"""Each step of the corrected and the sharpened proof, with what it has not yet bounded measured."""

import itertools

import pandas as pd
from matplotlib.figure import Figure

from htl_stability.estimates.proof_steps import PROOFS, step_ratios
from htl_stability.report.figures.canvas import Canvas, curves, log_scale
from htl_stability.report.figures.content import Caption, Sources, pick, series, stacked
from htl_stability.report.figures.style import OTHERS, SERIES, SYMBOLS
from htl_stability.report.figures.sweep import mark_one
from htl_stability.report.formats import brief, number

STEPS = {
    "lemma3": ("Lemma 3", SERIES["measured"]),
    "cauchy_schwarz": ("Cauchy–Schwarz", OTHERS[3]),
    "lemma1": ("shift bounded by Lemma 1", OTHERS[0]),
    "norm": ("residual bounded by the norm of w", OTHERS[1]),
    "corrected": ("squared norm bounded by R′/λ", SERIES["corrected"]),
    "shift": ("shift averaged over pairs", OTHERS[2]),
    "sharp": ("residual bounded by κ²R′", SERIES["sharp"] | {"zorder": 1}),
}
TITLES = {"corrected": "The erratum's proof", "sharp": "The sharpened proof"}


def tabulate(sources: Sources) -> pd.DataFrame:
    cells = pick(sources.first.cells, clip_rule="none")
    ratios, doubt = step_ratios(cells), cells["gamma_unresolved"].to_numpy()
    return stacked(
        series(proof, name, cells["lambda"], *ratios[name]).assign(unresolved=doubt)
        for proof, names in PROOFS.items()
        for name in names
    )


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, (axes,) = canvas.panels(1, 2, height=2.4, sharey=True)
    for panel, (proof, names) in zip(axes, PROOFS.items(), strict=True):
        looks = {n: STEPS[n][1] | {"label": f"{i}. {STEPS[n][0]}"} for i, n in enumerate(names, 1)}
        curves(panel, pick(table, panel=proof), looks, log_y=False)
        panel.set(title=TITLES[proof], xlabel=SYMBOLS["lambda"])
        if panel.get_legend_handles_labels()[0]:
            place = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.22), "fontsize": "small"}
            panel.legend(ncols=2, columnspacing=0.8, handlelength=2.4, **place)
    log_scale(axes[0], "y", table["y"].to_numpy())
    for panel in axes:
        mark_one(panel)
    axes[0].set_ylabel(r"bound so far over measured $\gamma$")
    return figure


def caption(table: pd.DataFrame) -> Caption:
    lam = table["x"].min()
    first = table[table["x"] == lam].drop_duplicates("series").set_index("series")
    numbers = {str(name): brief(row["y"], row["y_se"]) for name, row in first.iterrows()}
    reached = first["y"].to_dict()
    if reached["lemma3"] > 0:
        pairs = itertools.pairwise(PROOFS["corrected"])
        factor, worst = max((reached[step] / reached[before], step) for before, step in pairs)
        position = PROOFS["corrected"].index(worst) + 1
        point = (
            f"At λ = {number(lam)} the erratum's proof loses most, a factor of "
            f"{number(factor, 2)}, in step {position} ({STEPS[worst][0]})."
        )
    else:
        point = "The proofs' steps cannot be compared with γ, which is 0 at the smallest λ."
    text = (
        "Each curve applies one more inequality and measures the rest, with C = ∞. The shift is "
        "the change in a fresh prediction when one point is left out, and the residual is the "
        "error at that point. The sharpened proof never bounds the norm of the weights w."
    )
    rows = [[f"Bound over γ at λ = {number(lam)}", "erratum", "sharpened"]]
    for name, (label, _) in STEPS.items():
        ratio = number(reached[name], 2)
        rows.append([label, *(ratio if name in each else "" for each in PROOFS.values())])
    return Caption(point, text, numbers, rows)
