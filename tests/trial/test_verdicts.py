"""A smaller bound never gets a kinder verdict, whatever the evidence. test_orders has the paths."""

import math

import numpy as np
import pytest
from enumerated import exact_cells
from htl_stability import Population, bounds
from htl_stability.engine.audit import Audit
from htl_stability.engine.samples import Drawn
from htl_stability.engine.simulation import Stability, observed
from htl_stability.estimates import means
from htl_stability.estimates.cells import cell_keys, flattened
from htl_stability.populations.summary import Summary
from htl_stability.theory.setting import Setting
from htl_stability.trial.checks import Claim, on_average, on_every_sample, with_probability
from htl_stability.trial.search import search
from htl_stability.trial.verdicts import claim_row, from_cells
from refits import table

POPULATION = Population(*table(5, 2))
M, LAMBDAS, CLIPS = 8, np.logspace(-2, 1, 7), np.array([POPULATION.residual_bound, np.inf])
DELTA, COUNT = 0.05, 4000


@pytest.fixture(scope="module", params=["sampled", "exact"])
def cells(request):
    if request.param == "exact":
        cells = exact_cells(POPULATION, M, LAMBDAS, CLIPS, DELTA)
    else:
        observers = Stability(POPULATION, CLIPS), Audit(POPULATION, CLIPS, math.inf)
        record = means.derived(observed(Drawn(POPULATION, M, 0), LAMBDAS, observers, range(COUNT)))
        columns = cell_keys(Summary.of(POPULATION), M, LAMBDAS, CLIPS)
        columns |= {"exact": False, "replicates": COUNT, "kept": COUNT, "delta": DELTA}
        columns |= means.averaged(record, ("gamma", "moment"), None)
        columns |= {name: v[..., 0] for name, v in means.tails(record, [DELTA], None).items()}
        cells = flattened(columns | means.audit_summary(record, None))
    return cells | {"name": np.full(len(cells["m"]), "mine")}


CHECKS = {
    "gamma": on_average,
    "moment": on_average,
    "swap_loss": on_every_sample,
    "top_eigenvalue": lambda name, bound: on_every_sample(name, bound, strict=True),
    "loo_gap": lambda name, bound: with_probability(name, lambda s, delta: bound(s)),
}


def verdict(check, cells):
    return claim_row(Claim("c", "", ""), list(from_cells(check, cells, 1e-6)))


@pytest.mark.parametrize("name", CHECKS)
def test_each_cell_that_refutes_a_bound_refutes_every_smaller_one(cells, name):
    s, rng = Setting.of(cells), np.random.default_rng(0)
    factors = [np.inf, *np.geomspace(2, 0.1, 60), *np.geomspace(0.1, 1e-300, 40), 0, -1, -np.inf]
    wobble = rng.uniform(0.8, 1, len(s.m))
    found = [CHECKS[name](name, lambda _, f=f: f * wobble * cells[name])(cells, s) for f in factors]
    refuted = np.array([each.beyond(1e-6) for each in found])
    ratios = np.array([each.ratio for each in found])
    assert (refuted[1:] >= refuted[:-1]).all() and (ratios[1:] >= ratios[:-1]).all()
    assert not refuted[1].any() and refuted[60].all()


def test_a_bound_that_is_wrong_by_millions_is_refuted(cells):
    row = verdict(on_average("gamma", lambda s: s.source_risk / s.m**12), cells)
    assert row["verdict"] == "refuted" and row["worst_ratio"] > 1e7


def test_a_tail_check_refutes_a_radius_that_is_too_small(cells):
    def chebyshev(factor):
        radius = factor * bounds.chebyshev_radius(cells["moment"], DELTA)
        return with_probability("loo_gap", lambda s, delta: radius)

    assert verdict(chebyshev(1), cells)["verdict"] == "consistent"
    assert verdict(chebyshev(0.25), cells)["verdict"] == "refuted"


def test_the_bet_is_on_the_plain_replicates():
    one, s = np.ones(1), Setting(m=[2], lam=1, source_risk=1, residual_bound=1)
    cells = {"gamma": 9 * one, "gamma_se": 0 * one, "replicates": 999 * one, "exact": one < 0}
    check = on_average("gamma", lambda s: s.m)
    assert check(cells, s).beyond(1e-6)
    found = check(cells | {"gamma_plain": one, "gamma_plain_se": 0 * one}, s)
    assert found.ratio == 4.5 and not found.beyond(1e-6)


def test_the_search_refutes_every_bound_below_one_that_it_refutes():
    def claim(factor):
        check = on_average("gamma", lambda s: factor * bounds.gamma_sharp(s))
        return Claim(str(factor), "", "", (check,))

    def refuted(claims):
        best = search(claims, m=3, points=3, evaluations=100, seed=0)[0]
        return [best[each.id, "any"].refutes for each in claims]

    claims = [claim(f) for f in (1, 0.99, 0.97, 0.95, 0.9, 0.8, 0.5, 1e-200, 0, -1, -np.inf)]
    for found in (refuted(claims), [refuted([each])[0] for each in claims]):
        assert found == sorted(found) and not found[0] and found[6]
