"""The claimed, corrected and sharpened bounds, with every constant. docs/theory.md derives them.

Each takes a `Setting`, and is NaN where its conditions fail.
"""

import numpy as np
from numpy.typing import ArrayLike

from htl_stability.arguments import positive
from htl_stability.errors import InputError
from htl_stability.theory.setting import Array, Bound, Setting, needs


def erratum_loss(s: Setting) -> Array:
    """M̄, the erratum's bound on the loss."""
    return (np.minimum(s.residual_bound / np.sqrt(s.lam), s.clip) + s.residual_bound) ** 2


def erratum_loo_risk(s: Setting) -> Array:
    """L̄, the erratum's bound on E R^loo."""
    return 2 * s.kappa**2 * (s.truncated_norm + s.source_risk)


def erratum_shift(s: Setting) -> Array:
    """s², the erratum's bound on E ε²."""
    return 2 * s.source_risk * (1 + 1 / s.lam) / s.ridge**2


def moment_lemma(s: Setting, loo_risk: Array, gamma: Array) -> Array:
    """Theorem 1 of the 2013 paper: from E R^loo and γ to V."""
    return erratum_loss(s) * (loo_risk / s.m + 3 * gamma)


def stability_from(shift: Array, loss: Array) -> Array:
    """Lemma 3 and Cauchy–Schwarz: from E ε² and the expected loss to γ."""
    return shift + 2 * np.sqrt(shift * loss)


@needs("strong_ridge")
def gamma_claimed(s: Setting) -> Array:
    """Theorem 3 of the 2013 paper, which the erratum withdraws."""
    return 4 / s.ridge * (2 + 1 / s.ridge) * (s.truncated_norm + s.source_risk)


def gamma_corrected(s: Setting) -> Array:
    """Theorem 2 of the erratum."""
    shift = np.minimum(erratum_shift(s), 4 * s.clip**2)
    return stability_from(shift, 2 * (s.truncated_norm + s.source_risk))


@needs("wide_clip")
def moment_claimed(s: Setting) -> Array:
    """Theorem 2 of the 2013 paper, before its constants are dropped."""
    return moment_lemma(s, erratum_loo_risk(s), gamma_claimed(s))


@needs("wide_clip")
def moment_corrected(s: Setting) -> Array:
    """Theorem 1 of the erratum, before its constants are dropped."""
    return moment_lemma(s, erratum_loo_risk(s), gamma_corrected(s))


def largest_loss(s: Setting) -> Array:
    """M, from ‖w‖ ≤ A/(2√λ). A bound on γ above M, or on V above M², says nothing."""
    return (np.minimum(s.residual_bound / (2 * np.sqrt(s.lam)), s.clip) + s.residual_bound) ** 2


def _unclipped_loo_risk(s: Setting) -> Array:
    return s.kappa**2 * s.source_risk


def _rho(s: Setting) -> Array:
    return np.minimum((1 + 2 / s.ridge) ** 2 / s.ridge, 4 * s.m / s.ridge**2)


@needs("wide_clip")
def sharp_loo_risk(s: Setting) -> Array:
    """L, step 1 of the sharpened proof."""
    return _unclipped_loo_risk(s)


def sharp_shift(s: Setting) -> Array:
    """Q, step 2."""
    return _unclipped_loo_risk(s) * _rho(s) / (4 * s.m)


def gamma_sharp(s: Setting) -> Array:
    """Step 3."""
    return stability_from(sharp_shift(s), sharp_loo_risk(s))


def moment_sharp(s: Setting) -> Array:
    """Step 4."""
    spread = (np.sqrt(1 + _rho(s)) + np.sqrt(_rho(s))) ** 2
    return largest_loss(s) * sharp_loo_risk(s) / s.m * spread


def beta(s: Setting) -> Array:
    """Uniform stability: Lemma 1 twice, through S∖i."""
    shift = s.residual_bound * (1 + 1 / (2 * np.sqrt(s.lam))) / s.ridge
    return np.minimum(largest_loss(s), 4 * np.sqrt(largest_loss(s)) * shift)


def defect_change(s: Setting) -> Array:
    """Theorem 10 of the lecture: the most that replacing one point moves R − R̂."""
    return 2 * beta(s) + largest_loss(s) / s.m


def eta(s: Setting, delta: ArrayLike) -> Array:
    """McDiarmid's inequality: |D − E D| ≤ η with probability 1 − δ."""
    return defect_change(s) * np.sqrt(s.m / 2 * np.log(2 / _probability(delta)))


def lecture_radius(s: Setting, delta: ArrayLike) -> Array:
    """Theorem 11 of the lecture: |R − R̂| ≤ β + η with probability 1 − δ."""
    return beta(s) + eta(s, delta)


def chebyshev_radius(moment: ArrayLike, delta: ArrayLike) -> Array:
    """|R − R^loo| ≤ √(V/δ) with probability 1 − δ, from any bound on V."""
    return np.sqrt(np.asarray(moment, dtype=float) / _probability(delta))


def _probability(delta: ArrayLike) -> Array:
    value = positive("delta", delta)
    if (value >= 1).any():
        raise InputError("delta must be below 1")
    return value


BOUNDS: dict[str, Bound] = {
    "gamma_claimed": gamma_claimed,
    "gamma_corrected": gamma_corrected,
    "gamma_sharp": gamma_sharp,
    "moment_claimed": moment_claimed,
    "moment_corrected": moment_corrected,
    "moment_sharp": moment_sharp,
    "beta": beta,
    "largest_loss": largest_loss,
}
"""The columns of bounds.csv that do not depend on δ."""
