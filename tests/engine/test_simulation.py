"""`simulate` against refits on the same samples, through every route, and the law of its draws."""

import math

import numpy as np
import pytest
from enumerated import exact_cells
from htl_stability import Population, simulate
from htl_stability.engine.audit import Audit
from htl_stability.engine.fits import Fits
from htl_stability.engine.samples import Drawn
from htl_stability.engine.simulation import Stability, observed
from htl_stability.errors import InputError
from numpy.testing import assert_allclose, assert_array_equal
from refits import precise_ridge, ridge, spelled_out, table, trial
from scipy import stats
from threadpoolctl import threadpool_limits

ROUTES = {
    # rows, features, m, and the route that these must take
    "plain tall": (60, 4, 25, set()),
    "plain wide": (60, 20, 9, {"wide"}),
    "plain square": (60, 8, 8, {"wide"}),
    "two points": (9, 3, 2, {"wide"}),
    "one feature": (30, 1, 5, set()),
    "more points than pairs": (1100, 3, 300, set()),
    "banded second moment": (200, 150, 20, {"wide"}),
    "mapped rows": (200, 150, 12, {"wide"}),
    "mapped rows of a wide population": (70, 150, 12, {"wide"}),
    "counted tall": (8, 3, 17, {"counted"}),
    "counted wide": (5, 12, 10, {"counted", "wide"}),
    "multinomial": (6, 3, 3000, {"counted", "multinomial"}),
    "one at a time": (400, 104, 410, {"counted", "single"}),
    "looked up": (2100, 1024, 64, {"wide", "looked up"}),
    "looked up with counts": (150, 1024, 110, {"counted", "single", "wide", "looked up"}),
}


def population_of(rows, features, weighted=False):
    weights = np.random.default_rng(1).uniform(0.2, 1, rows) if weighted else None
    return Population(*table(rows, features), weights)


def assert_equals_refits(
    population, m, lambdas, clips, replicates=2, solve=ridge, rtol=1e-9, floor=1e-28
):
    trials = simulate(population, m=m, lambdas=lambdas, clips=clips, replicates=replicates, seed=3)
    data = population.x, population.y - population.source, population.weights
    for n in range(replicates):
        sample, pairs = spelled_out(Drawn(population, m, 3)(n, n + 1))
        assert (len(sample), len(pairs)) == (m, min(m, 256))
        for place, lam in enumerate(lambdas):
            with threadpool_limits(1):
                expected = trial(*data, sample, pairs, lam, clips, solve)
            for name, values in expected.items():
                atol = floor * population.source_risk
                assert_allclose(getattr(trials, name)[n, place], values, rtol, atol, err_msg=name)
    return trials


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("route", ROUTES)
def test_every_route_equals_refits(route, weighted):
    rows, features, m, expected = ROUTES[route]
    population = population_of(rows, features, weighted)
    sampler = Drawn(population, m, 3)
    fits = Fits(population, sampler(0, 1), m, np.ones(1))
    taken = {
        "wide": fits.ridge.wide,
        "counted": fits.samples.counts is not None,
        "multinomial": sampler._multinomial,
        "single": sampler.one_at_a_time,
        "looked up": fits._worth_looking_up(),
    }
    assert {name for name, yes in taken.items() if yes} == expected
    bound = population.residual_bound
    clips = [0, 0.1 * bound, bound, math.inf]
    trials = assert_equals_refits(population, m, [7e-4, 0.3], clips, 1 if rows > 100 else 3)
    assert (trials.risk[:, 0, 1] != trials.risk[:, 0, 3]).any()
    assert_allclose(trials.risk[..., 0], population.source_risk, 1e-12)
    assert not trials.gamma[..., 0].any()


@pytest.mark.parametrize(("rows", "features", "m"), [(900, 9, 5), (40, 2, 9), (4, 2, 14)])
def test_a_tiny_ridge_equals_precise_refits(rows, features, m):
    population = population_of(rows, features)
    assert_equals_refits(population, m, [1e-12, 0.1], [0.5, math.inf], 2, precise_ridge, 1e-8)


@pytest.mark.parametrize("lam", [1e-6, 9e-7])
@pytest.mark.parametrize(("rows", "features", "m"), [(6, 8, 6), (6, 4, 5), (3, 3, 6)])
def test_repeated_rows_are_accurate_on_both_sides_of_the_svd_switch(rows, features, m, lam):
    population = population_of(rows, features)
    assert_equals_refits(population, m, [lam], [0.5, math.inf], 3, precise_ridge, 1e-7, 1e-12)


def test_a_huge_ridge_keeps_the_digits_of_the_small_quantities():
    assert_equals_refits(population_of(20, 3), 6, [1e12], [1, math.inf], 2, precise_ridge, floor=0)


def test_a_nearly_perfect_fit_keeps_the_digits_of_its_risk():
    """The risk is 1e-16 of R′, so the quadratic form alone would have no correct digit."""
    x, _, _ = table(50, 3)
    population = Population(x, x @ [1.0, -2.0, 0.5])
    trials = assert_equals_refits(population, 12, [1e-9], [math.inf], 2, precise_ridge, 1e-5, 0)
    assert (trials.risk < 1e-14 * population.source_risk).all()


def test_the_screen_misses_no_model_that_is_clipped_somewhere():
    population = population_of(1500, 6, weighted=True)
    rng = np.random.default_rng(2)
    lengths = np.linspace(0.1, 1, 10)[:, None]
    coef = lengths * rng.standard_normal((30, 1, 6)) + 0.1 * rng.standard_normal((30, 10, 6))
    predictions, clips = coef @ population.x.T, np.array([2.0, 0.8, np.inf])
    peak, reach = np.abs(predictions).max(axis=-1), population.risk.reach(coef, 0.8)
    assert (reach >= peak * (1 - 1e-12)).all()
    assert ((np.linalg.norm(coef, axis=-1) > 0.8) & (reach < 0.8)).any()
    assert (peak > 2).any()
    errors = np.clip(predictions[:, :, None], -clips[:, None], clips[:, None])
    expected = (errors - population.residuals) ** 2 @ population.weights
    assert_allclose(population.risk(coef, clips), expected, 1e-12)


@pytest.mark.parametrize(("scale", "offset"), [(1e9, 0), (1e-9, 0), (1, 1e9)])
@pytest.mark.parametrize("with_source", [False, True])
def test_targets_of_any_size_equal_refits(scale, offset, with_source):
    x, y, source = table(30, 4)
    population = Population(x, y * scale + offset, (source * scale + offset) * with_source)
    clips = [0.01 * population.residual_bound, math.inf]
    assert_equals_refits(population, 10, [0.003, 2], clips)


def test_a_perfect_source_gives_exact_zeros():
    x, y, _ = table(12, 3)
    trials = simulate(Population(x, y, y), m=5, lambdas=[1e-9, 1], clips=[0, 1, math.inf])
    for values in vars(trials).values():
        assert_array_equal(values, np.zeros((1000, 2, 3)))


@pytest.mark.parametrize("weights", [[1, 1, 1], [0.7, 0.25, 0.05]])
@pytest.mark.parametrize("m", [4, 9, 3000])
def test_a_sample_is_multinomial_and_fresh_points_are_independent_of_it(m, weights):
    population, count = Population([0.1, 0.5, 1], [1, 2, 3], weights=weights), 4000
    probabilities, samples = population.weights, Drawn(population, m, 0)(0, count)
    if samples.counts is None:
        counts, left = (samples.rows[..., None] == np.arange(3)).sum(axis=1), samples.rows
    else:
        counts, left = samples.counts, samples.left
    assert (counts.sum(axis=1) == m).all()
    assert ((left[..., None] == np.arange(3)).sum(axis=1) <= counts).all()
    for row in range(3):
        law = stats.binom(m, probabilities[row])
        seen = np.bincount(counts[:, row], minlength=m + 1).cumsum() / count
        # The Dvoretzky–Kiefer–Wolfowitz band at the level 1e-6.
        assert np.abs(seen - law.cdf(np.arange(m + 1))).max() < np.sqrt(np.log(2e6) / 2 / count)
        for other in (counts[:-1, row], (samples.fresh[1:] == row).sum(axis=1)):
            assert abs(np.corrcoef(counts[1:, row], other)[0, 1]) < 5 / np.sqrt(count)
    joint = np.bincount((3 * left + samples.fresh).ravel(), minlength=9)
    assert (
        stats.chisquare(joint, np.outer(probabilities, probabilities).ravel() * left.size).pvalue
        > 1e-6
    )


def test_merging_repeats_does_not_change_the_sample():
    merged, plain = (Drawn(population_of(400, d), 410, 5) for d in (104, 2))
    assert merged.one_at_a_time and not plain.one_at_a_time
    (first, first_pairs), (second, second_pairs) = (spelled_out(s(7, 8)) for s in (merged, plain))
    assert (sorted(first), first_pairs) == (sorted(second), second_pairs)


@pytest.mark.parametrize(
    ("route", "count"),
    [
        *[(route, 1100) for route in ("plain tall", "plain wide", "counted tall")],
        *[(route, 300) for route in ("multinomial", "banded second moment")],
        *[(route, 36) for route in ("one at a time", "looked up")],
    ],
)
def test_threads_and_the_range_of_replicates_change_no_bit(route, count):
    rows, features, m, _ = ROUTES[route]
    population = population_of(rows, features, weighted=True)
    clips = np.array([0.3, np.inf])
    observers = (
        Stability(population, clips),
        Audit(population, clips, count // 2),
    )

    def run(replicates, threads=1):
        sampler = Drawn(population, m, 1)
        return observed(sampler, np.array([1e-3, 0.02, 1]), observers, replicates, threads)

    whole = run(range(count))
    assert [len(whole[k]) for k in ("risk", "norm")] == [count, count // 2]
    for start, stop, threads in [(0, count, 3), (0, 1, 1), (0, 19, 1), (count // 3, count - 1, 2)]:
        part = run(range(start, stop), threads)
        assert part.keys() == whole.keys()
        for name, values in part.items():
            assert_array_equal(values, whole[name][start:stop], err_msg=name)


def test_draws_depend_on_the_seed_but_not_on_the_grids():
    population = population_of(40, 5)
    alone = simulate(population, m=12, lambdas=0.1, replicates=200, seed=4)
    lambdas = [0.1, *np.logspace(-9, 3, 80)]
    among = simulate(population, m=12, lambdas=lambdas, clips=[1, math.inf], replicates=200, seed=4)
    for name, values in vars(alone).items():
        assert_allclose(getattr(among, name)[:, :1, 1:], values, 1e-11)
    other = simulate(population, m=12, lambdas=0.1, replicates=200, seed=5)
    assert not np.isin(other.risk, alone.risk).any()


@pytest.mark.parametrize(("rows", "m"), [(4, 3), (4, 9), (2, 2500)])
def test_sampled_means_are_within_four_standard_errors_of_the_exact_ones(rows, m):
    population, count = population_of(rows, 2, weighted=True), 6000
    lambdas, clips = np.array([0.02, 0.5]), np.array([0.2, np.inf])
    trials = simulate(population, m=m, lambdas=lambdas, clips=clips, replicates=count)
    exact = exact_cells(population, m, lambdas, clips)
    for name, values in (vars(trials) | {"moment": (trials.risk - trials.loo_risk) ** 2}).items():
        values = values.reshape(count, -1)
        allowed = 4 * stats.sem(values) + 1e-10 * exact[name]
        assert (np.abs(values.mean(axis=0) - exact[name]) <= allowed).all(), name


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"m": 1}, "m must be at least 2"),
        ({"m": 2.5}, "m must be a whole number"),
        ({"lambdas": []}, "lambdas must be a flat list"),
        ({"lambdas": [[1]]}, "lambdas must be a flat list"),
        ({"lambdas": [0.1, 0]}, "lambdas must be above 0"),
        ({"lambdas": [0.1, 1e-15]}, "λ = 1e-15 is lost in rounding"),
        ({"clips": [-1]}, "clips must be at least 0"),
        ({"replicates": 0}, "replicates must be at least 1"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"threads": 0}, "threads must be at least 1"),
        ({"population": np.eye(2)}, "must be a Population, not ndarray"),
    ],
)
def test_bad_input_is_refused_by_name(change, message):
    with pytest.raises(InputError, match=message):
        simulate(**{"population": population_of(3, 2), "m": 2, "lambdas": [1]} | change)
