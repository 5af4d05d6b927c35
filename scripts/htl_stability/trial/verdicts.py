"""Weigh the evidence on each claim. A verdict is computed here, and declared nowhere."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from htl_stability.theory.setting import Setting
from htl_stability.trial.checks import Cells, Check, Claim, over
from htl_stability.trial.orders import TENFOLD, Walk

FALSE_ALARM = 1e-3
"""The most that the chance can be that sampling refutes any true statement on a mean in a study."""
SPHERE_SHARE = 0.1
"""The part of it that goes to the sampled path on the sphere."""
BETS = 8
"""The limits found in a cell: for γ, V, the shift, R^loo, ‖w‖², ±D and the moment lemma.

Every claim is held against the same limits, so adding a conjecture changes no other verdict.
"""


def study_level(cells: int) -> float:
    """The chance that any one limit in a study of so many cells may be wrong."""
    return FALSE_ALARM * (1 - SPHERE_SHARE) / (cells * BETS)


class Evidence(NamedTuple):
    """The worst case that one kind of evidence found for one check."""

    kind: str  # sampled, exact, search or path
    ratio: float
    se: float
    refutes: bool
    cases: int
    witness: str
    rise: float = np.nan


def place(m: float, lam: float, clip: float) -> str:
    return f"m = {m:.0f}, λ = {lam:.4g}, C = {clip:.4g}".replace("inf", "∞")


def from_cells(check: Check, cells: Cells, level: float) -> Iterator[Evidence]:
    """The worst sampled and the worst exact cell; a cell that refutes beats any that does not."""
    comparison = check(cells, Setting.of(cells))
    ratio, beyond = comparison.ratio, comparison.beyond(level)
    for kind, mask in (("sampled", ~cells["exact"]), ("exact", cells["exact"])):
        tried = np.flatnonzero(mask & ~np.isnan(ratio))
        if len(tried):
            worst = tried[np.lexsort((ratio[tried], beyond[tried]))[-1]]
            where = place(*(cells[key][worst] for key in ("m", "lambda", "clip")))
            se, cases = over(comparison.se, comparison.bound)[worst], comparison.cases[tried].sum()
            witness = f"{cells['name'][worst]}: {where}"
            yield Evidence(kind, ratio[worst], se, bool(beyond[worst]), int(cases), witness)


def from_walk(walk: Walk) -> Evidence:
    worst, witness = walk.ratios.argmax(), f"path: {walk.path}"
    ratio, se, refutes = walk.ratios[worst], walk.errors[worst], walk.rise >= TENFOLD
    return Evidence("path", ratio, se, refutes, len(walk.steps), witness, walk.rise)


def hardest(walks: Sequence[Walk]) -> list[Walk]:
    """Of a study's many sweeps, the few that can give a claim's witness, ratio and rise."""
    by_ratio = sorted(walks, key=lambda walk: (walk.rise >= TENFOLD, walk.ratios.max()))
    by_rise = sorted(by_ratio, key=lambda walk: walk.rise)
    return list({walk.path: walk for walk in by_ratio[-1:] + by_rise[-1:]}.values())


def claim_row(claim: Claim, evidence: Sequence[Evidence]) -> dict[str, Any]:
    """The witness refutes, if any does. Otherwise a bound's ratio goes before a rate's."""
    row: dict[str, Any] = {"id": claim.id, "verdict": "inapplicable", "cases": 0}
    if evidence:
        worst = max(evidence, key=lambda e: (e.refutes, e.kind != "path", e.ratio))
        row |= {
            "verdict": "refuted" if worst.refutes else "consistent",
            "cases": sum(e.cases for e in evidence),
            "worst_ratio": worst.ratio,
            "worst_ratio_se": worst.se,
            "evidence": worst.kind,
            "witness": worst.witness,
        }
    for kind in {e.kind for e in evidence}:
        if kind == "path":
            row["path_rise"] = max(e.rise for e in evidence if e.kind == kind)
        else:
            row[f"{kind}_ratio"] = max(e.ratio for e in evidence if e.kind == kind)
    return row | {"statement": claim.statement, "conditions": claim.conditions}
