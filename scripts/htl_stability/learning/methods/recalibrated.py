"""An intercept and a slope on each source, by least squares."""

import numpy as np

from htl_stability.learning.transfer.blend import Blend, least_risk
from htl_stability.learning.transfer.family import Family, Space
from htl_stability.learning.transfer.sample import Sample

NEEDS_SOURCE = True
RIDGE = np.array([1e-8])
"""Just enough to define the slopes where a source is constant, or repeats another."""


def fit(sample: Sample) -> Blend:
    space = Space(lambda rows: sample.source_scaler(rows.sources))
    family = Family(space, RIDGE, np.zeros((1, sample.rows.sources.shape[1])))
    return Blend(sample, [family], least_risk(sample))
