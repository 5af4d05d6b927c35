"""Weigh the evidence on each claim. A verdict is computed here, and declared nowhere."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from htl_stability.theory.setting import Setting
from htl_stability.trial.checks import Cells, Check, Claim, steady_rise

FALSE_ALARM = 1e-3
"""The most that the chance can be that sampling refutes any true bound on a mean in a study."""
TENFOLD = 10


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
            se, cases = comparison.relative(comparison.se)[worst], comparison.cases[tried].sum()
            witness = f"{cells['name'][worst]}: {where}"
            yield Evidence(kind, ratio[worst], se, bool(beyond[worst]), int(cases), witness)


def along_paths(claim: Claim, paths: Cells) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """For each O(·) statement and path: the steps within its conditions, and measured/rate."""
    for order in claim.orders:
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = paths[order.quantity] / order.rate(Setting.of(paths))
        for name in dict.fromkeys(paths["path"]):
            steps = np.flatnonzero((paths["path"] == name) & ~np.isnan(ratio))
            if len(steps) >= 3:
                yield str(name), steps, ratio[steps]


def from_paths(claim: Claim, paths: Cells) -> Iterator[Evidence]:
    for name, steps, ratios in along_paths(claim, paths):
        rise = steady_rise(ratios)
        yield Evidence("path", ratios.max(), 0, rise >= TENFOLD, len(steps), f"path: {name}", rise)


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
