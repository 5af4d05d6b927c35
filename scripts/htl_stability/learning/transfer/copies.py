"""Find the rows of a table that are copies of each other.

Leave-one-out scores a row on a model that has seen its copy, and so rewards memorising. But where
every column takes few values, independent rows coincide too. Leaving those out together would score
each row as if its like had never been seen, and the risk would be too high.
"""

import numpy as np

EXCESS = 3
"""Equal rows are copies if there are this many times more pairs of them than chance gives."""
FEWEST_KINDS = 10
"""So many different rows all occur an even number of times in one table of 1,000, by chance."""


def _codes(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _pairs(codes: np.ndarray) -> int:
    counts = np.bincount(codes)
    return int(counts @ (counts - 1)) // 2


def copies(features: np.ndarray, sources: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each row the position of its first copy, which is its own if it has none before it."""
    alone = np.arange(len(y))
    columns = [*features.T, *sources.T, y]
    equal = _codes(y)
    for column in columns[:-1]:
        if equal.max() == len(y) - 1:
            return alone
        equal = _codes(equal * len(y) + _codes(column))
    is_source = [False] * features.shape[1] + [True] * sources.shape[1] + [False]
    if _by_chance(columns, is_source, _pairs(equal)):
        return _pasted(equal)
    return np.unique(equal, return_index=True)[1][equal]


def _pasted(equal: np.ndarray) -> np.ndarray:
    """`copies` among rows that may coincide: none, unless the whole table is repeated."""
    counts, order = np.bincount(equal), equal.argsort(kind="stable")
    if len(counts) < FEWEST_KINDS or (times := np.gcd.reduce(counts)) == 1:
        return np.arange(len(equal))
    first, runs = np.empty_like(order), np.split(order, counts.cumsum()[:-1])
    first[order] = np.concatenate([np.tile(run[: len(run) // times], times) for run in runs])
    return first


def _by_chance(columns: list[np.ndarray], is_source: list[bool], equal_pairs: int) -> bool:
    """Estimate, from the rows that differ, how many pairs of independent rows would be equal.

    The chance is a product over the columns: that two rows agree in this one, if they did in those
    before. It is taken to be at least that of agreeing in this column alone.
    """
    m = len(columns[0])
    pairs = m * (m - 1) // 2
    differing = agreeing = pairs - equal_pairs
    if not differing or not equal_pairs:
        return not equal_pairs
    expected, cells = float(pairs), np.zeros(m, int)
    for column, source in zip(columns, is_source, strict=True):
        codes, before = _codes(column), agreeing
        cells = _codes(cells * m + codes)
        agreeing = _pairs(cells) - equal_pairs
        if before or not source:  # a source may be a function of features that tell all rows apart
            expected *= max((_pairs(codes) - equal_pairs) / differing, agreeing / max(before, 1))
        # With m/2 pairs the average row has a twin by chance, and a new row would have one too.
        if expected < min(equal_pairs / EXCESS, m / 2):
            return False
    return True


def linked(groups: np.ndarray, first_copy: np.ndarray) -> np.ndarray:
    """Merge the groups that share a copy."""
    from scipy.sparse import coo_array, csgraph

    groups = _codes(groups)
    links = coo_array((np.ones(len(groups)), (groups, groups[first_copy])), (groups.max() + 1,) * 2)
    return csgraph.connected_components(links, directed=False)[1][groups]
