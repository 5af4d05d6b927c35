"""Signs that the table's risk will not be that of new rows."""

import numpy as np

from htl_stability.learning.transfer.sample import Rows, Sample

UNEXPLAINED = 1e-3
"""Features reproduce the target if they leave less than this share of its variance."""
MOST_FEATURES, ROWS_EACH, MOST_ROWS = 4, 8, 5000
"""How many features are combined, the rows needed for each, and the rows looked at."""


def _ranks(columns: np.ndarray) -> np.ndarray:
    """Twice the rank in each column, with ties at their middle."""
    ranks = np.empty(columns.shape)
    for place, column in enumerate(columns.T):
        ordered = np.sort(column)
        ranks[:, place] = ordered.searchsorted(column) + ordered.searchsorted(column, "right")
    return ranks


def _forward(columns: np.ndarray, y: np.ndarray, most: int) -> list[int]:
    """The first few columns, added greedily, of which y is nearly a linear function, or none."""
    columns, rest, chosen = columns - columns.mean(axis=0), y - y.mean(), []
    limit, sizes = UNEXPLAINED * (rest @ rest), np.vecdot(columns.T, columns.T)
    for _ in range(most):
        left = np.vecdot(columns.T, columns.T)
        gains = (rest @ columns) ** 2 / np.where(left > 1e-12 * sizes, left, np.inf)
        if not gains.any():
            break
        chosen.append(best := int(gains.argmax()))
        unit = columns[:, best] / np.sqrt(left[best])
        columns, rest = columns - np.outer(unit, unit @ columns), rest - unit * (unit @ rest)
        if rest @ rest < limit:
            return sorted(chosen)
    return []


def _separating(features: np.ndarray, y: np.ndarray) -> list[int]:
    """Features with a threshold that has one of two classes on each side."""
    values, counts = np.unique(y, return_counts=True)
    if len(values) != 2 or counts.min() < ROWS_EACH:
        return []
    one, other = (features[y == value] for value in values)
    apart = (one.max(axis=0) < other.min(axis=0)) | (other.max(axis=0) < one.min(axis=0))
    return np.flatnonzero(apart)[:MOST_FEATURES].tolist()


def reproducing(sample: Sample) -> list[int]:
    """Features that give the target almost exactly: one by its order, or a few by a weighted sum.

    Such features are often computed from the target, and unknown when a prediction is needed.
    """
    seen = np.random.default_rng(0).permutation(len(sample))[:MOST_ROWS]
    features, y = sample.rows.features[seen], sample.y[seen]
    most = min(len(y) // ROWS_EACH, MOST_FEATURES)
    by_order = _forward(_ranks(features), _ranks(y[:, None])[:, 0], min(most, 1))
    # A column of a source's errors gives the target away as well.
    targets = [y, *(y - sample.rows.sources[seen].T)]
    by_sum = min(filter(None, (_forward(features, t, most) for t in targets)), key=len, default=[])
    return by_order or by_sum or _separating(features, y)


def outside(sample: Sample, rows: Rows) -> np.ndarray:
    """Where rows leave the range of the sample: (rows, features and then sources)."""
    pairs = (sample.feature_scaler, rows.features), (sample.source_scaler, rows.sources)
    return np.hstack([(new < seen.low) | (new > seen.high) for seen, new in pairs])
