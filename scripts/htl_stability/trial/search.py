"""An adversary: evolve tiny populations, λ and C towards the largest exact measured/bound ratio.

Each claim keeps its best candidate over all λ and its best within 1/m ≤ λ ≤ 1, and these take turns
to be mutated. One enumeration serves a grid of λ and C and every claim, so all of them share each
evaluation.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from htl_stability.populations.population import Population
from htl_stability.theory.setting import Setting
from htl_stability.trial.checks import Claim
from htl_stability.trial.exact import exact_cells

REGIMES = ("any", "usual")
RANDOM_SHARE = 0.1
"""The part of the budget spent on random candidates, before any is mutated."""


@dataclass(frozen=True)
class Witness:
    """The best case found against one claim in one regime."""

    ratio: float
    refutes: bool
    genes: np.ndarray
    m: int
    lam: float
    clip: float

    @property
    def population(self) -> Population:
        return _population(self.genes)


def _population(genes: np.ndarray) -> Population:
    """Points in the unit disc with A = 1, from genes in [0, 1]."""
    radius, angle, residual, weight = genes[2:].reshape(4, -1)
    x = radius[:, None] * np.column_stack([np.cos(np.pi * angle), np.sin(np.pi * angle)])
    residual = 2 * residual - 1
    return Population(x, residual / (np.abs(residual).max() or 1), weights=1e-3 ** (1 - weight))


def _grids(genes: np.ndarray, m: int) -> tuple[np.ndarray, np.ndarray]:
    lambdas = np.append([1 / m, m ** -genes[0], 1], 10 ** (genes[0] + np.arange(-3, 3)))
    return lambdas, np.array([4 ** (2 * genes[1] - 1), 1, np.inf])


def search(
    claims: Sequence[Claim], *, m: int, points: int, evaluations: int, seed: int
) -> tuple[dict[tuple[str, str], Witness], dict[str, int]]:
    """The best witness for each (claim id, regime), and the cells each claim was tried on."""
    rng = np.random.default_rng([seed, m])
    best: dict[tuple[str, str], Witness] = {}
    tried = dict.fromkeys((claim.id for claim in claims), 0)
    for turn in range(evaluations):
        genes = rng.random(2 + 4 * points)
        if best and turn >= RANDOM_SHARE * evaluations:
            # A claim already refuted, or attained to rounding, has nothing more to show.
            parents = [w for w in best.values() if w.ratio < 1 - 1e-4] or list(best.values())
            step = 10 ** rng.uniform(-1.5, 0.2) * rng.standard_normal(len(genes))
            changed = genes < rng.uniform(0.15, 0.6)
            genes = np.clip(parents[turn % len(parents)].genes + step * changed, 0, 1)
        cells = exact_cells(_population(genes), m, *_grids(genes, m))
        s = Setting.of(cells)
        for claim in claims:
            for number, check in enumerate(claim.checks):
                comparison = check(cells, s)
                ratios = np.where(np.isnan(comparison.bound), -np.inf, comparison.ratio)
                tried[claim.id] += int((ratios > -np.inf).sum()) * (number == 0)
                usual = np.where(s.usual_range, ratios, -np.inf)
                for regime, allowed in zip(REGIMES, (ratios, usual), strict=True):
                    cell, old = allowed.argmax(), best.get((claim.id, regime))
                    if allowed[cell] > (old.ratio if old else -np.inf):
                        refutes = bool(comparison.beyond(1)[cell])
                        where = m, float(s.lam[cell]), float(s.clip[cell])
                        best[claim.id, regime] = Witness(allowed[cell], refutes, genes, *where)
    return best, tried
