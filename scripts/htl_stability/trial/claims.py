"""Every statement of the erratum, the 2013 paper, the lecture and this project's proofs."""

import numpy as np

from htl_stability import bounds
from htl_stability.estimates.means import QUANTILE_SURPRISE
from htl_stability.theory import rates
from htl_stability.theory.setting import Array, Setting
from htl_stability.trial.checks import (
    Cells,
    Check,
    Claim,
    Comparison,
    Order,
    above_noise,
    between_exact_means,
    mean_floor,
    on_average,
    on_every_sample,
    plain,
    with_probability,
)


def _one(s: Setting) -> Array:
    return np.ones(s.m.shape)


def _loss_rounding(s: Setting) -> Array:
    """The error in a difference of two losses, which β falls below at a huge λ."""
    return 1e-13 * bounds.largest_loss(s)


def _moment_lemma(cells: Cells, s: Setting) -> Comparison:
    """Both sides are measured, so the bet is on their difference, and their errors add."""
    bound = bounds.moment_lemma(s, cells["loo_risk"], cells["gamma"])
    se = cells["moment_se"] + bounds.moment_lemma(s, cells["loo_risk_se"], cells["gamma_se"])
    unseen = ~cells["exact"] & (bound == 0) & (s.source_risk > 0)  # no sample met the errors

    moment, moment_se, count = plain(cells, "moment")
    (risk, risk_se, _), (gamma, gamma_se, _) = plain(cells, "loo_risk"), plain(cells, "gamma")
    excess = mean_floor(
        moment - bounds.moment_lemma(s, risk, gamma),
        moment_se + bounds.moment_lemma(s, risk_se, gamma_se),
        count,
        cells["exact"],
        least=-bounds.moment_lemma(s, bounds.largest_loss(s), bounds.largest_loss(s)),
    )
    limit = np.where(s.wide_clip & ~unseen, bound, np.nan)
    return Comparison(cells["moment"], limit, se, count, lambda level: bound + excess(level))


def _mean_defect(sign: int) -> Check:
    def check(cells: Cells, s: Setting) -> Comparison:
        mean, se, count = plain(cells, "defect")
        floor = mean_floor(sign * mean, se, count, cells["exact"], least=-bounds.largest_loss(s))
        return Comparison(sign * cells["defect"], bounds.beta(s), cells["defect_se"], count, floor)

    return above_noise(check, _loss_rounding)


def _doubt_of_mean_defect(cells: Cells, s: Setting) -> Array:
    """How far the estimate of E D can be off, by Hoeffding's inequality."""
    return ~cells["exact"] * bounds.largest_loss(s) * np.sqrt(2 * QUANTILE_SURPRISE / cells["kept"])


def _eq5_radius(s: Setting, delta: Array) -> Array:
    return bounds.chebyshev_radius(bounds.moment_corrected(s), delta)


ALWAYS, WIDE, USUAL = "λ > 0", "C ≥ A", "C ≥ A, 1/m ≤ λ ≤ 1"
BOTH = "C ≥ A; as a rate, 1/m ≤ λ ≤ 1"

# fmt: off
CLAIMS = (
    Claim("erratum.lemma1", "|ε| ≤ |e_i|/α", ALWAYS,
          (on_every_sample("influence", lambda s: 1 / s.ridge),)),
    Claim("erratum.lemma2", "I − X(XᵀX + αI)⁻¹Xᵀ has its eigenvalues in [0, 1]", ALWAYS,
          (on_every_sample("top_eigenvalue", _one), on_every_sample("eigenvalue_deficit", _one))),
    Claim("erratum.lemma2_strict", "the top eigenvalue of I − X(XᵀX + αI)⁻¹Xᵀ is below 1", ALWAYS,
          (on_every_sample("top_eigenvalue", _one, strict=True),)),
    Claim("erratum.lemma3", "|(a−y)² − (b−y)²| ≤ (a−b)² + 2|(b−y)(a−b)|", ALWAYS,
          (on_every_sample("lemma3_ratio", _one),)),
    Claim("erratum.norm", "E‖w‖² ≤ R′/λ and ‖w‖ ≤ A/√λ", ALWAYS,
          (on_average("squared_norm", lambda s: s.source_risk / s.lam),
           on_every_sample("norm", lambda s: s.residual_bound / np.sqrt(s.lam)))),
    Claim("erratum.shift", "E ε² ≤ s² = 2R′(1 + 1/λ)/α²", ALWAYS,
          (on_average("shift", bounds.erratum_shift),)),
    Claim("erratum.loo_risk", "E R^loo ≤ 2κ²(T + R′)", ALWAYS,
          (on_average("loo_risk", bounds.erratum_loo_risk),)),
    Claim("moment_lemma", "V ≤ M̄·E R^loo/m + 3M̄γ", WIDE,
          (_moment_lemma,)),
    Claim("erratum.theorem2", "γ ≤ min(s², 4C²) + 2 min(s, 2C)√(2T + 2R′)", ALWAYS,
          (on_average("gamma", bounds.gamma_corrected),)),
    Claim("erratum.theorem1",
          "V = O(C²√(R′T + R′²)/(mλ^1.5)), or O(R′A²/(mλ³)) if C = ∞; with constants too", BOTH,
          (on_average("moment", bounds.moment_corrected),),
          orders=(Order("moment", rates.RATES["moment_corrected"]),)),
    Claim("erratum.theorem1_large_lambda", "Theorem 1's rates, with no upper limit on λ",
          "C ≥ A, λ ≥ 1/m",
          orders=(Order("moment", rates.theorem1_as_printed),)),
    Claim("erratum.eq5",
          "|R − R^loo| ≤ √(V/δ) = O((R′² + R′)^¼/(√m·λ^0.75)) with probability 1 − δ", BOTH,
          tails=(with_probability("loo_gap", _eq5_radius),),
          orders=(Order("loo_gap", lambda s: np.sqrt(rates.related(s))),)),
    Claim("erratum.no_transfer", "with f′ = 0, V = O(1/(mλ^1.5)), or O(1/(mλ³)) if C = ∞", USUAL,
          orders=(Order("moment", rates.no_transfer),)),
    Claim("erratum.related", "V = O(√(R′² + R′)/(mλ^1.5)), so V → 0 as R′ → 0", USUAL,
          orders=(Order("moment", rates.related),)),
    Claim("claimed.pointwise", "ℓ(f_{S∖i}, z) ≤ κ²ℓ(f_S, z) at a fresh z", "λ ≥ 1/m",
          (on_every_sample("fresh_loss_ratio",
                           lambda s: np.where(s.strong_ridge, s.kappa**2, np.nan)),)),
    Claim("claimed.theorem3", "γ ≤ (4/α)(2 + 1/α)(T + R′)", "λ ≥ 1/m",
          (on_average("gamma", bounds.gamma_claimed),)),
    Claim("claimed.theorem2",
          "V = O(C²(T + R′)/(mλ)), or O(R′A²/(mλ³)) if C = ∞; with constants too",
          "C ≥ A, λ ≥ 1/m; as a rate, λ ≤ 1",
          (on_average("moment", bounds.moment_claimed),),
          orders=(Order("moment", rates.moment_claimed),)),
    Claim("claimed.eq6", "V = O(R′/(mλ))", USUAL,
          orders=(Order("moment", rates.open_problem),)),
    Claim("lecture.theorem7", "|E D| ≤ β", ALWAYS,
          (_mean_defect(1), _mean_defect(-1))),
    Claim("lecture.property8", "E R ≤ E R̂ + β", ALWAYS,
          (_mean_defect(1),)),
    Claim("lecture.theorem9", "P(|D − E D| > τ) ≤ 2 exp(−2τ²/(m(2β + M/m)²))", ALWAYS,
          tails=(with_probability("defect_spread", bounds.eta, _doubt_of_mean_defect),)),
    Claim("lecture.theorem10", "replacing one point moves D by at most 2β + M/m", ALWAYS,
          (above_noise(on_every_sample("swap_defect", bounds.defect_change), _loss_rounding),)),
    Claim("lecture.theorem11", "|D| ≤ β + η with probability 1 − δ", ALWAYS,
          tails=(with_probability("defect_size", bounds.lecture_radius),)),
    Claim("sharp.beta", "β ≤ min(M, 4√M·A(1 + 1/(2√λ))/α)", ALWAYS,
          (above_noise(on_every_sample("swap_loss", bounds.beta), _loss_rounding),)),
    Claim("sharp.loo_risk", "E R^loo ≤ L = κ²R′", WIDE,
          (on_average("loo_risk", bounds.sharp_loo_risk),)),
    Claim("sharp.shift", "E ε² ≤ Q = Lρ/(4m)", ALWAYS,
          (on_average("shift", bounds.sharp_shift),)),
    Claim("sharp.gamma", "γ ≤ Q + 2√(QL)", WIDE,
          (on_average("gamma", bounds.gamma_sharp),)),
    Claim("sharp.moment", "V ≤ (ML/m)(√(1 + ρ) + √ρ)²", WIDE,
          (on_average("moment", bounds.moment_sharp),)),
    Claim("empirical.moment", "V̄ = E (R̄ − R^loo)² ≤ E V̂", ALWAYS,
          (between_exact_means("moment_averaged", "moment_empirical"),)),
)
# fmt: on
