"""The adversary comes close to the true bounds without passing them, and breaks false ones."""

import numpy as np
import pytest
from htl_stability import bounds
from htl_stability.estimates.cells import cell_keys, flattened
from htl_stability.populations.summary import Summary
from htl_stability.theory.setting import Setting
from htl_stability.trial.checks import Claim, between_exact_means, on_average
from htl_stability.trial.claims import CLAIMS
from htl_stability.trial.search import search
from refits import ordered_samples

BUDGET = {"m": 3, "points": 3, "evaluations": 1500}
SHARP = {"gamma": bounds.gamma_sharp, "moment": bounds.moment_sharp}


@pytest.fixture(scope="module", params=[0, 1, 2])
def best(request):
    return search(CLAIMS, **BUDGET, seed=request.param)[0]


def attack(quantity, bound):
    claim = Claim("wrong", "", "", (on_average(quantity, bound),))
    return search([claim], **BUDGET | {"evaluations": 500}, seed=0)[0]["wrong", "any"]


@pytest.mark.parametrize("quantity", SHARP)
def test_the_sharpened_bounds_are_nearly_attained(best, quantity):
    assert 0.9 <= best[f"sharp.{quantity}", "any"].ratio <= 1 + 1e-9


def test_only_the_two_false_inequalities_are_refuted(best):
    false = {"claimed.pointwise", "erratum.lemma2_strict"}
    assert {name for (name, _), witness in best.items() if witness.refutes} == false
    assert max(w.ratio for (name, _), w in best.items() if name not in false) <= 1 + 1e-9


def test_the_usual_regime_keeps_lambda_between_1_over_m_and_1(best):
    for (name, regime), witness in best.items():
        if regime == "usual":
            assert 1 / witness.m <= witness.lam * (1 + 1e-12) and witness.lam <= 1
            assert witness.ratio <= best[name, "any"].ratio


@pytest.mark.parametrize("regime", ["any", "usual"])
@pytest.mark.parametrize("quantity", SHARP)
def test_a_witness_gives_its_ratio_again_by_brute_force(best, quantity, regime):
    w = best[f"sharp.{quantity}", regime]
    p = w.population
    probabilities, found = ordered_samples(p.x, p.residuals, p.weights, w.m, w.lam, [w.clip])
    s = Setting(m=w.m, lam=w.lam, clip=w.clip, source_risk=p.source_risk, residual_bound=1)
    assert (probabilities @ found[quantity])[0] / SHARP[quantity](s) == pytest.approx(
        w.ratio, rel=1e-9
    )


@pytest.mark.parametrize("quantity", SHARP)
def test_a_halved_bound_is_refuted(quantity):
    witness = attack(quantity, lambda s: SHARP[quantity](s) / 2)
    assert witness.refutes and 1 < witness.ratio <= 2 + 1e-9


@pytest.mark.parametrize("m", [2, 3, 6])
def test_the_sample_s_own_bound_is_refuted_when_halved_and_not_otherwise(m):
    half = between_exact_means("moment_averaged", "moment_empirical", 0.5)
    claims = [Claim("half", "", "", (half,)), *(c for c in CLAIMS if c.id == "empirical.moment")]
    best = search(claims, m=m, points=3, evaluations=400, seed=0)[0]
    assert best["half", "any"].refutes and not best["empirical.moment", "any"].refutes
    assert best["empirical.moment", "any"].ratio <= 1 + 1e-9


def test_a_conjecture_can_use_the_population():
    def variance(s):
        return (s.fourth_moment - s.source_risk**2) / s.m + s.effective_dimension / s.m**5

    w = attack("moment", variance)
    p = w.population
    s = Setting.of(flattened(cell_keys(Summary.of(p), w.m, np.array([w.lam]), np.array([w.clip]))))
    probabilities, found = ordered_samples(p.x, p.residuals, p.weights, w.m, w.lam, [w.clip])
    assert w.refutes
    assert w.ratio == pytest.approx((probabilities @ found["moment"] / variance(s))[0])


def test_a_bound_on_gamma_that_has_lost_its_lambda_is_refuted():
    def frozen(s):
        same = {k: getattr(s, k) for k in ("m", "clip", "source_risk", "residual_bound")}
        return bounds.gamma_sharp(Setting(lam=1, **same))

    witness = attack("gamma", frozen)
    assert witness.refutes and witness.lam < 1


def test_the_seed_fixes_the_result():
    runs = [search(CLAIMS, m=2, points=2, evaluations=30, seed=seed) for seed in (4, 4, 5)]
    genes = [np.array([w.genes for w in best.values()]) for best, _ in runs]
    assert np.array_equal(genes[0], genes[1]) and not np.array_equal(genes[0], genes[2])
    assert runs[0][1]["erratum.lemma1"] == 30 * 9 * 3
