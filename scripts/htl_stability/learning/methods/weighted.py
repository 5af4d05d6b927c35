"""`TransferRidge`: average over how far to trust each source, over λ, and over kernels.

Picking one candidate is noisy at small m. So each gets a weight ∝ prior × (leave-one-out risk)^−p,
where p grows with the number of independent rows. The constants were chosen on the twenty tasks of
benchmarks/tasks.py.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from htl_stability.learning.kernels import rbf
from htl_stability.learning.transfer.blend import Blend
from htl_stability.learning.transfer.family import INFINITE, NOTHING, Family, Space
from htl_stability.learning.transfer.sample import Rows, Sample

NEEDS_SOURCE = False

BETAS, BETA_PRIOR = np.array([0.5, 0.75, 1]), np.array([1, 1, 2])
"""Trust in a source as it stands."""
IGNORING_PRIOR = 2
"""Of β = 0."""
FITTED_PRIOR = 0.5
"""Of a fitted β, which serves a source in other units or of the wrong sign."""
UNCHANGED_PRIOR = 0.3
"""Of a source with no correction at all. The other candidates share a prior of 1."""
LINEAR_ALPHAS = np.array([1e-5, 3e-3, 0.03, 0.3, 3, 30, 300, np.inf])
LINEAR_PRIOR = np.array([0.01, 0.15, 0.5, 0.7, 0.8, 0.7, 0.3, 0.7])
RBF_ALPHAS = np.array([1e-4, 3e-3, 0.03, 0.3, 3, 30])
RBF_PRIOR = np.array([0.07, 0.2, 0.3, 0.4, 0.5, 0.5])
FARTHEST = 4
"""Features are cut off so many standard deviations from their mean."""
CENTRES = 500
"""A large sample's kernels are projected on so many of its rows."""


def fit(sample: Sample) -> Blend:
    usable = np.flatnonzero(sample.source_scaler.varying)
    fixed, fitted, beta_prior = _slopes(usable, sample.rows.sources.shape[1])
    families, priors = [], []
    for space, alphas, alpha_prior in _spaces(sample):
        families.append(Family(space, alphas, fixed, fitted))
        priors.append(np.outer(alpha_prior, beta_prior).ravel())
    prior = np.concatenate(priors) / sum(map(np.sum, priors))
    if len(usable):
        unchanged = np.eye(fixed.shape[1])[usable]
        families.append(Family(NOTHING, INFINITE, unchanged, intercept=False))
        prior = np.append(prior, np.full(len(usable), UNCHANGED_PRIOR / len(usable)))

    count = sample.independent
    power = count / 4 / math.sqrt(1 + count / 50)
    floor = 1e-20 * sample.variance + 1e-300
    if sample.limits:  # a few rows without one error do not show that a class never occurs
        floor = (sample.limits[1] - sample.limits[0]) ** 2 / (4 * count)

    return Blend(sample, families, partial(_weights, prior, power, floor), sample.limits)


def _weights(prior: np.ndarray, power: float, floor: float, risks: np.ndarray) -> np.ndarray:
    risks = risks + floor
    weights = prior * (risks.min(axis=-1, keepdims=True) / risks) ** power
    return weights / weights.sum(axis=-1, keepdims=True)


def _slopes(usable: np.ndarray, sources: int) -> tuple[np.ndarray, list[np.ndarray], np.ndarray]:
    """The fixed β, the sets of sources whose β is fitted, and the prior of each.

    Each source is tried alone, and all of them together.
    """
    sets = [*usable[:, None], *([usable] if len(usable) > 1 else [])]
    averages = [np.bincount(each, minlength=sources) / len(each) for each in sets]
    fixed = np.vstack([np.zeros((1, sources)), *(np.outer(BETAS, each) for each in averages)])
    prior = np.append(np.tile(BETA_PRIOR, len(sets)), np.full(len(sets), FITTED_PRIOR))
    return fixed, sets, np.append(IGNORING_PRIOR, prior / max(len(sets), 1))


class _Inputs:
    """What the kernels see of a row: features scaled so that their mean square norm is 1."""

    def __init__(self, sample: Sample) -> None:
        scaler, own = sample.feature_scaler, sample.rows.features
        # Standardised, a rare level of a category would be far from every other row.
        two_valued = scaler.varying & ((own == scaler.low) | (own == scaler.high)).all(axis=0)
        spread = np.where(two_valued, (scaler.high - scaler.low) / 1.5, scaler.spread)
        size = float(np.linalg.norm(scaler.spread[scaler.varying] / spread[scaler.varying])) or 1
        self.mean, self.spread, self.farthest = scaler.mean, spread * size, FARTHEST / size
        self.any_cut = (
            abs(np.array([scaler.low, scaler.high]) - self.mean) > FARTHEST * spread
        ).any()
        self.sources = sample.source_scaler

    def uncut(self, rows: Rows) -> np.ndarray:
        return (rows.features - self.mean) / self.spread

    def features(self, rows: Rows) -> np.ndarray:
        return self.uncut(rows).clip(-self.farthest, self.farthest)

    def with_sources(self, rows: Rows) -> np.ndarray:
        """The features and the sources, so that a correction can depend on what they predict."""
        sources = self.sources(rows.sources).clip(-FARTHEST, FARTHEST)
        count = max(self.sources.varying.sum(), 1)
        return np.hstack([self.features(rows), sources / math.sqrt(2 * count)])


def _rbf_at(
    inputs: Callable[[Rows], np.ndarray], centres: np.ndarray, bandwidth: float, rows: Rows
) -> np.ndarray:
    return rbf(inputs(rows), centres, bandwidth)


def _spaces(sample: Sample) -> list[tuple[Space, np.ndarray, np.ndarray]]:
    """Each space with its ridges and their prior."""
    inputs, centres = _Inputs(sample), sample.rows
    if not sample.is_small:
        centres = centres[np.random.default_rng(0).permutation(len(sample))[:CENTRES]]
    spaces = [(Space(inputs.features), LINEAR_ALPHAS, LINEAR_PRIOR)]
    if inputs.any_cut:  # cutting off would spoil a linear relation that holds far out too
        spaces.append((Space(inputs.uncut), LINEAR_ALPHAS[:-2], LINEAR_PRIOR[:-2] / 4))
    for seen, bandwidth in ((inputs.features, 1), (inputs.with_sources, 2)):
        space = Space(partial(_rbf_at, seen, seen(centres), bandwidth), centres)
        spaces.append((space, RBF_ALPHAS / bandwidth**2, RBF_PRIOR))
    return spaces
