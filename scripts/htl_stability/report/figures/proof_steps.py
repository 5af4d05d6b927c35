"""Each step of the corrected and the sharpened proof, with what it has not yet bounded measured."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from htl_stability.bounds import sharp_shift, stability_from
from htl_stability.report.figures.canvas import Canvas, curves
from htl_stability.report.figures.content import Caption, Sources, pick, series, stacked
from htl_stability.report.figures.style import GREY, OTHERS, SERIES, SYMBOLS
from htl_stability.report.formats import estimate
from htl_stability.theory.setting import Setting

LOOKS = {
    "lemma3": SERIES["measured"] | {"label": "Lemma 3"},
    "cauchy_schwarz": OTHERS[3] | {"label": "Cauchy–Schwarz"},
    "lemma1": OTHERS[0]
    | {"label": r"Lemma 1: $\mathrm{E}\varepsilon^2 \leq \mathrm{E}e^2\!/\alpha^2$"},
    "norm": OTHERS[1] | {"label": r"$\mathrm{E}e^2 \leq 2\,\mathrm{E}\Vert w\Vert^2 + 2R$′"},
    "corrected": SERIES["corrected"]
    | {"label": r"$\mathrm{E}\Vert w\Vert^2 \leq R$′$/\lambda$: corrected"},
    "shift": OTHERS[2] | {"label": r"$\mathrm{E}\varepsilon^2 \leq Q$"},
    "sharp": SERIES["sharp"]
    | {"label": r"$\mathrm{E}e^2 \leq \kappa^2 R$′: sharpened", "zorder": 1},
}
PROOFS = {
    "corrected": ("lemma3", "cauchy_schwarz", "lemma1", "norm", "corrected"),
    "sharp": ("lemma3", "cauchy_schwarz", "shift", "sharp"),
}


def _steps(cells: pd.DataFrame, errors: int) -> dict[str, np.ndarray]:
    """The bound on γ after each step, with every estimate moved up by so many standard errors."""
    s = Setting.of(cells)
    lemma3, shift, loss, norm = (
        (cells[name] + errors * cells[f"{name}_se"]).to_numpy()
        for name in ("lemma3_side", "shift", "loo_risk", "squared_norm")
    )
    through_norm = 2 * (norm + s.source_risk)
    return {
        "lemma3": lemma3,
        "cauchy_schwarz": stability_from(shift, loss),
        "lemma1": stability_from(loss / s.ridge**2, loss),
        "norm": stability_from(through_norm / s.ridge**2, through_norm),
        "corrected": cells["gamma_corrected"].to_numpy(),
        "shift": stability_from(sharp_shift(s), loss),
        "sharp": cells["gamma_sharp"].to_numpy(),
    }


def tabulate(sources: Sources) -> pd.DataFrame:
    """Ratios to γ. Their errors are added up, which is safe whatever their correlation."""
    cells = pick(sources.first.cells, clip_rule="none")
    gamma, gamma_se = (
        cells["gamma"].where(cells["gamma"] > 0).to_numpy(),
        cells["gamma_se"].to_numpy(),
    )
    steps, raised = _steps(cells, 0), _steps(cells, 1)
    errors = {n: (raised[n] - steps[n] + steps[n] * gamma_se / gamma) / gamma for n in steps}
    return stacked(
        series(proof, name, cells["lambda"], steps[name] / gamma, errors[name])
        for proof, names in PROOFS.items()
        for name in names
    )


def draw(table: pd.DataFrame, canvas: Canvas) -> Figure:
    figure, (axes,) = canvas.panels(1, 2, height=2.3, sharey=True)
    titles = {"sharp": "the sharpened proof", "corrected": "the erratum's proof"}
    for panel, (proof, title) in zip(axes[::-1], titles.items(), strict=True):
        curves(panel, pick(table, panel=proof), LOOKS)
        panel.axhline(1, color=GREY, linewidth=0.5, zorder=0)
        panel.set(title=title, xlabel=SYMBOLS["lambda"])
        if panel.get_legend_handles_labels()[0]:
            panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.22), ncols=2, columnspacing=1)
    axes[0].set_ylabel(r"bound so far / measured $\gamma$")
    return figure


def caption(table: pd.DataFrame) -> Caption:
    first = table[table["x"] == table["x"].min()].drop_duplicates("series")
    numbers = {row["series"]: estimate(row["y"], row["y_se"]) for row in first.to_dict("records")}
    text = (
        "Each curve applies one more inequality and measures the rest, with C = ∞. At the smallest "
        "λ the bound is {cauchy_schwarz} times γ after Cauchy–Schwarz. The erratum's proof then "
        "reaches {lemma1} with Lemma 1, {norm} by going through ‖w‖², and {corrected} by bounding "
        "that with R′/λ. The sharpened proof avoids ‖w‖², and ends at {sharp}."
    )
    return Caption("Where the looseness comes from", text, numbers)
