"""How far above γ a proof stands after each step, if all that it has yet to bound is measured."""

import numpy as np
import pandas as pd

from htl_stability.bounds import sharp_shift, stability_from
from htl_stability.estimates.propagation import ratio
from htl_stability.theory.setting import Setting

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


def step_ratios(cells: pd.DataFrame) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each step, its bound over the measured γ in unclipped cells, and that ratio's error."""
    steps, raised = _steps(cells, 0), _steps(cells, 1)
    return {
        name: ratio(bound, raised[name] - bound, cells["gamma"], cells["gamma_se"])
        for name, bound in steps.items()
    }
