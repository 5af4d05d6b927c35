"""Ignore the source: ridge regression with a free intercept, with λ picked by leave-one-out."""

import numpy as np

from htl_stability.learning.transfer.blend import Blend, least_risk
from htl_stability.learning.transfer.family import Family, Space
from htl_stability.learning.transfer.sample import Sample

NEEDS_SOURCE = False


def fit(sample: Sample) -> Blend:
    no_source = np.zeros((1, sample.rows.sources.shape[1]))
    family = Family(Space(sample.points), np.append(sample.alphas, np.inf), no_source)
    return Blend(sample, [family], least_risk(sample))
