"""An adversary: evolve tiny populations, λ and C towards the largest exact measured/bound ratio.

Each claim keeps its best candidate over all λ and its best within 1/m ≤ λ ≤ 1. A generation mutates
all of these, and is evaluated in one batch. Every candidate is tried on a grid of λ and C against
every claim, so the claims share their finds.

Until a claim is refuted, only the order of its ratios steers the search. So a bound scaled down
meets the same candidates as the bound itself, and is refuted no later.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from htl_stability.populations.population import Population
from htl_stability.theory.setting import Setting
from htl_stability.trial.checks import Claim
from htl_stability.trial.expectations import refitted_cells
from htl_stability.trial.multisets import Multisets
from htl_stability.trial.refits import Cases

REGIMES = ("any", "usual")
RANDOM_SHARE = 0.1
"""The part of the budget spent on random candidates, before any is mutated."""
GENERATIONS, LARGEST_GENERATION = 400, 1000
"""A budget that would last longer than so many generations makes each one larger, up to a point."""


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
        x, residuals, weights = _populations(self.genes[:, None])
        return Population(x[..., 0].T, residuals[:, 0], weights=weights[:, 0])


def _populations(genes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points in the unit disc, residuals with A = 1, and weights, from genes (g, n) in [0, 1]."""
    radius, angle, residual, weight = genes[2:].reshape(4, -1, genes.shape[1])
    x = radius * np.stack([np.cos(np.pi * angle), np.sin(np.pi * angle)])
    residual, weight = 2 * residual - 1, 1e-3 ** (1 - weight)
    largest = np.abs(residual).max(axis=0)
    return x, residual / np.where(largest > 0, largest, 1), weight / weight.sum(axis=0)


def _cases(genes: np.ndarray, m: int) -> Cases:
    """Each candidate at nine values of λ and three clips. Cell i is of candidate i mod n."""
    one = np.ones(genes.shape[1])
    decades = 10 ** (genes[0] + np.arange(-3, 3)[:, None])
    lambdas = np.vstack([one / m, float(m) ** -genes[0], one, decades])
    clips = np.stack([4 ** (2 * genes[1] - 1), one, np.inf * one])
    x, residuals, weights, clips = (np.tile(v, len(lambdas)) for v in (*_populations(genes), clips))
    return Cases(x, residuals, weights, lambdas.ravel(), clips)


def _mutated(parents: Sequence[Witness], rng: np.random.Generator) -> np.ndarray:
    genes = np.stack([parent.genes for parent in parents], axis=1)
    steps = 10 ** rng.uniform(-2, 0.2, len(parents)) * rng.standard_normal(genes.shape)
    changed = rng.random(genes.shape) < rng.uniform(0, 0.5, len(parents))
    changed[rng.integers(len(genes), size=len(parents)), np.arange(len(parents))] = True
    return np.clip(genes + steps * changed, 0, 1)


def _witnesses(
    claims: Sequence[Claim], genes: np.ndarray, samples: Multisets, tried: dict[str, int]
) -> Iterator[tuple[tuple[str, str], Witness]]:
    """One generation's best case against each check in each regime. Counts its cells in `tried`."""
    cells = refitted_cells(_cases(genes, samples.size), samples)
    s = Setting.of(cells)
    for claim in claims:
        for number, check in enumerate(claim.checks):
            comparison = check(cells, s)
            ratios, beyond = comparison.ratio, comparison.beyond(1)
            applies = ~np.isnan(ratios)
            tried[claim.id] += int(applies.sum()) * (number == 0)
            for regime, allowed in zip(REGIMES, (applies, applies & s.usual_range), strict=True):
                refutes = bool((allowed & beyond).any())
                rows = np.flatnonzero(allowed & beyond if refutes else allowed)
                if len(rows):
                    row = rows[ratios[rows].argmax()]
                    own = genes[:, row % genes.shape[1]]
                    where = samples.size, float(s.lam[row]), float(s.clip[row])
                    yield (claim.id, regime), Witness(float(ratios[row]), refutes, own, *where)


def search(
    claims: Sequence[Claim], *, m: int, points: int, evaluations: int, seed: int
) -> tuple[dict[tuple[str, str], Witness], dict[str, int]]:
    """The best witness for each (claim id, regime), and the cells each claim was tried on."""
    rng, samples = np.random.default_rng([seed, m]), Multisets.every(m, points)
    best: dict[tuple[str, str], Witness] = {}
    tried = dict.fromkeys((claim.id for claim in claims), 0)
    spent, explored = 0, int(RANDOM_SHARE * evaluations)
    while spent < evaluations:
        if spent < explored or not best:
            size = (explored if spent < explored else evaluations) - spent
            genes = rng.random((2 + 4 * points, min(size, LARGEST_GENERATION)))
        else:
            parents = [w for w in best.values() if not w.refutes] or list(best.values())
            size = max(len(parents), min(evaluations // GENERATIONS, LARGEST_GENERATION))
            turns = range(spent, min(spent + size, evaluations))
            genes = _mutated([parents[turn % len(parents)] for turn in turns], rng)
        for key, found in _witnesses(claims, genes, samples, tried):
            old = best.get(key)
            if old is None or (found.refutes, found.ratio) > (old.refutes, old.ratio):
                best[key] = found
        spent += genes.shape[1]
    return best, tried
