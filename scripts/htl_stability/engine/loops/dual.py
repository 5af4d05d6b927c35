"""The clipped risks of models that are each a combination of a few rows of the population.

With w = Σ_k a_k x_k, the predictions at every point are Σ_k a_k K_k, where K_k is a row of the
population's Gram matrix. That takes k products a point where x·w takes d.
"""

import numpy as np

from htl_stability.engine.loops.compiler import (
    Indices,
    Matrix,
    OutStack,
    Stack,
    Vector,
    compiled,
    formula,
    plus,
)
from htl_stability.populations.population import Population

STEPS = 6
"""Rows that are added to a prediction in the processor's registers."""
POINTS = 512
"""Points taken at a time, so that their entries of K stay in the cache for every model."""


@formula
def _predict(
    gram: np.ndarray, rows: np.ndarray, a: np.ndarray, first: int, last: int, out: np.ndarray
) -> None:
    out[:] = 0
    for k in range(0, len(rows), STEPS):
        u, v, w = gram[rows[k], first:], gram[rows[k + 1], first:], gram[rows[k + 2], first:]
        x, y, z = gram[rows[k + 3], first:], gram[rows[k + 4], first:], gram[rows[k + 5], first:]
        au, av, aw, ax, ay, az = a[k], a[k + 1], a[k + 2], a[k + 3], a[k + 4], a[k + 5]
        for i in range(last - first):
            out[i] += au * u[i] + av * v[i] + aw * w[i] + ax * x[i] + ay * y[i] + az * z[i]


@compiled
def _sums(
    gram: Matrix,
    rows: Indices,
    duals: Stack,
    reach: Matrix,
    targets: Vector,
    weights: Vector,
    clips: Vector,
    risks: OutStack,
    cut: OutStack,
) -> None:
    """Add to the risks and to the counts of predictions that were cut, both (b, l, clips)."""
    predictions, least = np.empty(POINTS), clips.min()
    for s in range(len(rows)):
        for first in range(0, len(gram), POINTS):
            last = min(first + POINTS, len(gram))
            target, weight = targets[first:], weights[first:]
            for a in range(duals.shape[1]):
                if reach[s, a] > least:
                    _predict(gram, rows[s], duals[s, a], first, last, predictions)
                for c, clip in enumerate(clips):
                    if reach[s, a] > clip:
                        total, count = 0.0, 0
                        for i in range(last - first):
                            error = min(max(predictions[i], -clip), clip) - target[i]
                            total = plus(total, weight[i] * error * error)
                            count += abs(predictions[i]) > clip
                        risks[s, a, c] += total
                        cut[s, a, c] += count


def wide_risks(
    population: Population,
    coef: np.ndarray,
    clips: np.ndarray,
    second_moments: np.ndarray,
    rows: np.ndarray,
    duals: np.ndarray,
) -> np.ndarray:
    """As `population.risk`, for models that also come as their rows (b, k) and their a (b, l, k).

    A model that the clip cuts nowhere keeps its unclipped risk, so the screening changes no bit.
    """
    unclipped = population.risk(coef, np.array([np.inf]), second_moments)
    reach = population.risk.reach(coef, clips.min(), rough=True)
    risks, cut = np.zeros((2, *reach.shape, len(clips)))
    if reach.max() > clips.min():
        spare = (0, -rows.shape[1] % STEPS)
        rows = np.pad(rows, [(0, 0), spare], "edge").astype(np.uintp)
        duals = np.pad(duals, [(0, 0), (0, 0), spare])
        points = population.residuals, population.weights
        _sums(population.gram, rows, duals, reach, *points, clips, risks, cut)
    return np.where(cut > 0, risks, unclipped)
