"""The O(·) expressions with constant 1. Compare their slopes: exceeding one violates nothing."""

import numpy as np

from htl_stability.theory.setting import Array, Bound, Setting, needs


def _by_clip(s: Setting, clipped_over_c2: Array, unclipped_over_a2: Array) -> Array:
    finite = np.isfinite(s.clip)
    scale = np.where(finite, s.clip, s.residual_bound) ** 2
    return scale * np.where(finite, clipped_over_c2, unclipped_over_a2)


def _claimed(s: Setting) -> Array:
    return (s.truncated_norm + s.source_risk) / s.ridge


def _corrected(s: Setting) -> Array:
    return np.sqrt(s.source_risk * (s.truncated_norm + s.source_risk)) / (s.m * s.lam**1.5)


def _plain_ridge(s: Setting) -> Array:
    return s.source_risk / (s.m * s.lam**3)


@needs("wide_clip", "strong_ridge")
def theorem1_as_printed(s: Setting) -> Array:
    """The erratum's rate for V, with no upper limit on λ."""
    return _by_clip(s, _corrected(s), _plain_ridge(s))


@needs("wide_clip", "usual_range")
def moment_claimed(s: Setting) -> Array:
    return _by_clip(s, _claimed(s), _plain_ridge(s))


@needs("wide_clip", "usual_range")
def moment_sharp(s: Setting) -> Array:
    return _by_clip(s, s.source_risk / s.m, s.source_risk / s.ridge)


@needs("wide_clip", "usual_range")
def gamma_sharp(s: Setting) -> Array:
    return s.source_risk / (s.m * np.sqrt(s.lam))


@needs("wide_clip", "usual_range")
def no_transfer(s: Setting) -> Array:
    """V for f′ = 0 and targets of order 1."""
    return 1 / (s.m * s.lam ** np.where(np.isfinite(s.clip), 1.5, 3))


@needs("wide_clip", "usual_range")
def related(s: Setting) -> Array:
    """V as the erratum's discussion and its (5) write it, for a finite C of order 1."""
    rate = np.sqrt(s.source_risk**2 + s.source_risk) / (s.m * s.lam**1.5)
    return np.where(np.isfinite(s.clip), rate, np.nan)


@needs("wide_clip", "usual_range")
def open_problem(s: Setting) -> Array:
    """V as in (6), for a finite C of order 1."""
    return np.where(np.isfinite(s.clip), s.source_risk / s.ridge, np.nan)


RATES: dict[str, Bound] = {
    "gamma_claimed": needs("usual_range")(_claimed),
    "gamma_corrected": needs("usual_range")(_corrected),
    "gamma_sharp": gamma_sharp,
    "moment_claimed": moment_claimed,
    "moment_corrected": needs("usual_range")(theorem1_as_printed),
    "moment_sharp": moment_sharp,
}
"""The columns of rates.csv."""
