"""Ridge regression as in `target`, with each source as one more feature."""

import numpy as np

from htl_stability.learning.transfer.blend import Blend, least_risk
from htl_stability.learning.transfer.family import Family, Space
from htl_stability.learning.transfer.sample import Rows, Sample, Scaler

NEEDS_SOURCE = True


def fit(sample: Sample) -> Blend:
    others = Scaler(sample.points(sample.rows), sample.shares)
    spreads = others.spread[others.varying]
    typical = np.sqrt(np.mean(spreads**2)) if len(spreads) else 1

    def columns(rows: Rows) -> np.ndarray:
        return np.hstack([sample.points(rows), typical * sample.source_scaler(rows.sources)])

    no_offset = np.zeros((1, sample.rows.sources.shape[1]))
    family = Family(Space(columns), np.append(sample.alphas, np.inf), no_offset)
    return Blend(sample, [family], least_risk(sample))
