"""Algorithm 1: the first source, plus ridge regression on its errors. Leave-one-out picks λ."""

import numpy as np

from htl_stability.learning.transfer.blend import Blend, least_risk
from htl_stability.learning.transfer.family import Family, Space
from htl_stability.learning.transfer.sample import Sample

NEEDS_SOURCE = False


def fit(sample: Sample) -> Blend:
    first_source, alphas = np.eye(1, sample.rows.sources.shape[1]), np.append(sample.alphas, np.inf)
    family = Family(Space(sample.points), alphas, first_source, intercept=False, clip=sample.clip)
    return Blend(sample, [family], least_risk(sample))
