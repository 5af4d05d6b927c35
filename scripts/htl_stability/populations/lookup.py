"""Turn uniform draws into rows with given probabilities."""

import numpy as np


class Lookup:
    """Each row owns an interval of [0, 1), and a table saves searching for most draws.

    The table cuts [0, 1) into equal cells, and holds each one's row, or −1 if an edge splits it.
    """

    def __init__(self, probabilities: np.ndarray) -> None:
        self._edges = np.cumsum(probabilities)[:-1]
        cells = 2 ** min(len(probabilities).bit_length() + 6, 20)
        rows = self._edges.searchsorted(np.arange(cells + 1) / cells, side="right")
        self._cells = np.where(rows[:-1] == rows[1:], rows[1:], -1)

    def __call__(self, uniform: np.ndarray) -> np.ndarray:
        rows = self._cells.take((uniform * len(self._cells)).astype(np.intp))
        split = np.flatnonzero(rows < 0)
        rows.put(split, self._edges.searchsorted(uniform.take(split), side="right"))
        return rows
