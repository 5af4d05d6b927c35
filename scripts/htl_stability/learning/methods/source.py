"""Keep the existing model as it is."""

from typing import NamedTuple

import numpy as np

from htl_stability.learning.transfer.sample import Rows, Sample

NEEDS_SOURCE = True


class Unchanged(NamedTuple):
    sample: Sample
    position: int
    """Which of the sources it is."""

    def predict(self, rows: Rows) -> np.ndarray:
        return rows.sources[:, self.position]

    def two_out(self) -> np.ndarray:
        return np.tile(self.predict(self.sample.rows), (self.sample.folds.max() + 1, 1))


def fit(sample: Sample) -> Unchanged:
    return Unchanged(sample, 0)
