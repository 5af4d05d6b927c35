"""The control variate and the tilted stratum, against sums over every possible sample."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from htl_stability import Population, simulate
from htl_stability.engine import expansion as expansion_module
from htl_stability.engine.expansion import Expansion
from htl_stability.engine.samples import Enumerated, Samples
from htl_stability.engine.tilt import Tilted
from htl_stability.estimates.ladder import Piece
from htl_stability.estimates.strata import Strata
from htl_stability.populations.synthetic.sphere import Sphere
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

LAMBDAS, CLIPS = np.array([0.01, 0.4, 3]), np.array([0.05, np.inf])


def skewed(points, features):
    rng = np.random.default_rng(points)
    x = rng.uniform(-1, 1, (points, features)) / math.sqrt(features)
    return Population(x, rng.lognormal(size=points), weights=rng.uniform(0.2, 1, points))


@pytest.mark.parametrize(("points", "features", "m"), [(4, 2, 2), (4, 2, 7), (3, 5, 9), (5, 1, 3)])
def test_every_control_variate_has_mean_zero(points, features, m, monkeypatch):
    monkeypatch.setattr(expansion_module, "WORTH_A_THIRD_TERM", 0)
    monkeypatch.setattr(expansion_module, "LARGEST_LEVERAGE", np.inf)
    population = skewed(points, features)
    expansion, sampler = Expansion(population, m, LAMBDAS, CLIPS), Enumerated(population, m)
    assert expansion.with_third or m == 2
    for values in expansion(sampler(0, len(sampler.probabilities))).values():
        size = np.tensordot(sampler.probabilities, np.abs(values), 1)
        assert (np.abs(np.tensordot(sampler.probabilities, values, 1)) < 1e-12 * size).all()


def test_the_terms_are_the_same_whether_repeated_points_are_listed_or_counted(monkeypatch):
    monkeypatch.setattr(expansion_module, "WORTH_A_THIRD_TERM", 0)
    monkeypatch.setattr(expansion_module, "LARGEST_LEVERAGE", np.inf)
    expansion = Expansion(skewed(4, 2), 6, LAMBDAS, CLIPS)
    listed = expansion(Samples(np.array([[3, 0, 3, 1, 3, 0]]), None, None, None, None))
    counted = expansion(Samples(np.arange(4)[None], np.array([[2, 1, 0, 3]]), None, None, None))
    for name in listed:
        assert_allclose(listed[name], counted[name], 1e-10)


def test_the_third_term_takes_most_of_what_two_leave_on_the_sphere(monkeypatch):
    population = Population(*Sphere(directions=200, dimension=16).build())

    def left():
        strata = Strata(population, 300, np.array([1 / 16]), np.array([np.inf]), 0)
        r = strata(Piece("plain", 0, 400))
        return np.var((r["risk"] - r["loo_risk"]) ** 2 - r["control"])

    with_three = left()
    monkeypatch.setattr(expansion_module, "WORTH_A_THIRD_TERM", np.inf)
    assert with_three < left() / 5


@pytest.mark.parametrize(("points", "m"), [(3, 2), (3, 7), (9, 2)])
def test_tilted_samples_and_pairs_are_as_frequent_as_their_weights_say(points, m):
    """A weight is 2/(1 + the tilted probability over the plain one)."""
    population, count = skewed(points, 2), 20_000
    tilted = Tilted(Expansion(population, m, LAMBDAS, CLIPS), 0)
    samples, mass = tilted(0, count), population.weights
    weights, pair_weights = tilted.weights(samples)
    counts = samples.counts
    if counts is None:
        counts = (samples.rows[..., None] == np.arange(points)).sum(axis=1)
    plain, each = stats.multinomial(m, mass).pmf(counts), np.arange(count)
    pair = np.random.default_rng(0).integers(tilted.pairs, size=count)
    left, fresh = samples.rows[each, samples.left[each, pair]], samples.fresh[each, pair]
    plain_pair = plain * counts[each, left] / m * mass[fresh]
    for outcomes, chances in (
        (counts, plain * (2 / weights - 1)),
        (np.column_stack([counts, left, fresh]), plain_pair * (2 / pair_weights[each, pair] - 1)),
    ):
        keys = list(map(tuple, outcomes.tolist()))
        seen, expected = Counter(keys), dict(zip(keys, count * chances, strict=True))
        common = [key for key in seen if expected[key] > 10]
        misfit = sum((seen[key] - expected[key]) ** 2 / expected[key] for key in common)
        assert sum(expected[key] for key in common) > count / 2
        assert stats.chi2.sf(misfit, len(common)) > 1e-4


SHAPES = [(50, 3, 10), (50, 30, 10), (5, 2, 40), (5, 2, 5000), (400, 8, 300), (400, 140, 300)]


@pytest.mark.parametrize(("points", "features", "m"), SHAPES)
def test_a_replicate_s_bits_depend_on_its_number_alone(points, features, m, monkeypatch):
    monkeypatch.setattr(expansion_module, "LARGEST_LEVERAGE", np.inf)
    population = skewed(points, features)
    strata = Strata(population, m, LAMBDAS, CLIPS, 5)
    for stratum in ("tilted", "plain"):
        whole = strata(Piece(stratum, 0, 20))
        for start, stop in itertools.pairwise([0, 1, 17, 20]):
            for name, values in strata(Piece(stratum, start, stop)).items():
                assert_array_equal(values, whole[name][start:stop])
    trials = simulate(population, m=m, lambdas=LAMBDAS, clips=CLIPS, replicates=20, seed=5)
    for name, values in vars(trials).items():
        assert_array_equal(values, whole[name])
