"""The two-stratum estimates: their sums, their intervals' coverage, and their flags."""

import itertools
import math

import numpy as np
import pytest
from htl_stability import Population
from htl_stability.engine.samples import Enumerated
from htl_stability.engine.simulation import Stability, observed
from htl_stability.estimates import ladder
from htl_stability.estimates.climb import Climb
from htl_stability.estimates.ladder import FEWEST, Piece, Step
from htl_stability.estimates.means import MEASURED, derived
from htl_stability.estimates.predicted import Prediction
from htl_stability.estimates.slopes import log_slope
from htl_stability.estimates.strata import Strata
from htl_stability.estimates.tally import GROUPS, Tally, by_group, stratified
from htl_stability.estimates.weighted import POSITIVE, Estimates, Sums
from htl_stability.populations.synthetic.linear import Linear
from htl_stability.populations.synthetic.rare_leverage import RareLeverage
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

UNCLIPPED = np.array([np.inf])
FOUR = Population([[1e-4, 0], [1, 0], [0, 1], [0.6, 0.8]], [1, -0.4, 0.3, 0.8])


def two_points(common, rare, probability):
    return Population([[1.0], [1.0]], [common, rare], weights=[1 - probability, probability])


def lognormal(sigma):
    """Its quantiles at three levels, each with the probability of its part of the range."""
    masses = np.array([0.9, 0.0999, 0.0001])
    residuals = np.exp(sigma * stats.norm.ppf(masses.cumsum() - masses / 2))
    return Population([[0.5], [-1], [0.8]], residuals, weights=masses)


def ordinary():
    return Population(*Linear(points=200, dimension=4).build())


def exact(population, m, lambdas):
    sampler = Enumerated(population, m)
    chances, observers = sampler.probabilities, [Stability(population, UNCLIPPED)]
    record = derived(observed(sampler, np.array(lambdas), observers, range(len(chances))))
    return {name: np.tensordot(chances, record[name], 1) for name in MEASURED}


def runs(population, m, lambdas, count, clips=UNCLIPPED):
    """So many independent estimates, each from the fewest replicates that `precision` uses."""
    strata = Strata(population, m, np.array(lambdas), clips, 0)
    for first in range(0, count * FEWEST, FEWEST):
        pieces = (Piece(stratum, first, first + FEWEST) for stratum in Step._fields)
        yield Estimates(*(Sums.of(strata(piece), first) for piece in pieces))


@pytest.mark.parametrize("offset", [0, 1e7])
@pytest.mark.parametrize("edges", [[0, 2], [0, 37], [0, 64, 65], [0, 128, 192, 384, 405]])
def test_tallies_of_pieces_add_up_to_the_ratio_estimate_and_its_error(edges, offset):
    rng = np.random.default_rng(0)
    values = offset + rng.exponential(size=(2, edges[-1], 3))
    weights, strata = rng.uniform(0, 2, (2, edges[-1])), []
    for v, w in zip(values, weights, strict=True):
        parts = [Tally.of(v[a:b] * w[a:b, None], w[a:b]) for a, b in itertools.pairwise(edges)]
        strata.append(sum(parts[1:], parts[0]))
    mean, variance, _ = stratified(strata)
    assert_allclose(mean, np.average(values.reshape(-1, 3), 0, weights.ravel()), 1e-13)
    errors = stats.sem((values - mean) * weights[..., None], axis=1) / weights.mean(axis=1).sum()
    assert_allclose(variance, (errors**2).sum(axis=0), 1e-6 if offset else 1e-11)


def test_a_replicate_s_group_is_set_by_its_number():
    numbers = np.arange(70, 300)
    assert_array_equal(by_group(1.0 * numbers, 70), np.bincount(numbers % GROUPS, numbers))


HARD = {
    "lognormal": (lognormal(2), 0.1),
    "rare errors": (two_points(0, 1, 1e-6), 0.1),
    "biased source": (two_points(1, -1, 1e-6), 0.001),
    "rare leverage": (Population(*RareLeverage(lam=1e-3).build()), 1e-3),
    "ordinary": (Population(*Linear(points=3, dimension=2).build()), 0.1),
}


@pytest.mark.slow
def test_intervals_cover_the_enumerated_truth_at_the_fewest_replicates():
    """A coverage of 0.95 fails one of these limits with probability below 0.001."""
    count, shares, plain = 60, [], []
    for (name, (population, lam)), m in itertools.product(HARD.items(), (10, 200)):
        truth, found = exact(population, m, [lam]), list(runs(population, m, [lam], count))
        for quantity in ("moment", "gamma", "risk"):
            for kind, tally in (("", shares), ("_plain", plain)):
                mean, se = (
                    np.array([run.columns[quantity + kind + end] for run in found])
                    for end in ("", "_se")
                )
                tally.append(np.mean(np.abs(mean - truth[quantity]) <= 1.96 * se))
            assert shares[-1] >= 0.8, (name, m, quantity)
    assert 0.92 <= np.mean(shares) <= 0.99
    assert np.mean(plain) < 0.6


def test_a_slope_s_jackknife_error_is_its_spread_over_runs():
    lambdas, slopes, errors = np.array([0.01, 0.1, 1]), [], []
    for run in runs(ordinary(), 30, lambdas, 40):
        slopes.append(log_slope(lambdas, run.columns["moment"][:, 0]))
        left_out = log_slope(lambdas, run.jackknife()["moment"][:, 0])
        errors.append(math.sqrt((GROUPS - 1) * left_out.var()))
    assert 0.7 < np.mean(errors) / np.std(slopes) < 1.7


@pytest.mark.parametrize("m", [10, 30])
def test_where_a_few_samples_carry_v_it_is_unresolved_and_never_confidently_wrong(m):
    truth = exact(FOUR, m, [1e-8])["moment"]
    found = [run.columns for run in runs(FOUR, m, [1e-8], 10)]
    assert sum(c["moment_unresolved"].item() for c in found) >= 7
    for c in found:
        assert c["moment_unresolved"] or abs(c["moment"] - truth) < 3 * c["moment_se"]


@pytest.mark.parametrize("m", [3, 5, 100])
def test_no_estimate_is_negative_or_much_noisier_than_the_plain_one(m):
    """Where m is near d a single run's errors are themselves noisy, so this takes their median."""
    clips = np.array([0, 0.1, np.inf])
    found = [run.columns for run in runs(ordinary(), m, np.geomspace(1e-3, 100, 6), 11, clips)]
    c = {name: np.array([run[name] for run in found]) for name in found[0]}
    assert_allclose(c["defect"], c["risk"] - c["train_risk"], atol=1e-12)
    for name in POSITIVE:
        assert (c[name] >= 0).all()
        ours, plain = (np.median(c[name + end], axis=0) for end in ("_se", "_plain_se"))
        assert (ours <= 1.5 * plain + 1e-12).all()


@pytest.mark.parametrize(
    ("x", "y"), [([[1.0]], [2.0]), ([[0.0], [0.0]], [1, -1]), ([[0.3], [1]], [0, 0])]
)
def test_a_cell_with_nothing_to_estimate_stops_at_once(x, y):
    strata = Strata(Population(x, y), 20, np.array([1e-8, 1e6]), np.array([0, np.inf]), 0)
    estimates = Climb(strata, ladder.ladder(10_000), 0.001, ("moment",)).finished()
    assert estimates.columns["replicates"] == FEWEST
    assert all(np.isfinite(v).all() for v in (estimates.columns | estimates.jackknife()).values())


def test_a_climb_ends_at_the_first_step_with_the_precision_as_if_it_had_gone_straight_there():
    strata, steps = Strata(ordinary(), 8, np.array([0.01]), UNCLIPPED, 0), ladder.ladder(10**5)
    found = Climb(strata, steps, 0.03).finished()
    place = steps.index((found.columns["replicates"], found.columns["tilted_replicates"]))
    assert place > 0
    assert not found.short_of(0.03).any()
    assert Climb(strata, [steps[place - 1]]).finished().short_of(0.03).any()
    for name, values in Climb(strata, [steps[place]]).finished().columns.items():
        assert_array_equal(values, found.columns[name])


@pytest.mark.parametrize(("most", "least"), [(256, 0), (1000, 20480), (10**5, 0), (10**5, 5000)])
def test_each_step_of_a_ladder_adds_to_the_pieces_of_the_one_before(most, least):
    steps = ladder.ladder(most, least)
    assert steps[-1] == (most, most)
    assert steps[0].plain >= min(most, least)
    for before, after in itertools.pairwise(steps):
        assert set(ladder.pieces(before)) < set(ladder.pieces(after))


@pytest.mark.parametrize("features", [2, 5])
def test_the_predicted_moment_is_the_mean_square_of_its_two_terms(features):
    rng, m, lam, clip = np.random.default_rng(0), 4, 0.05, 0.2
    x, r, mass = rng.uniform(-0.4, 0.4, (3, features)), rng.normal(size=3), np.array([5, 3, 2]) / 10
    k = np.linalg.inv(x.T * mass @ x + lam * np.eye(features))
    w = k @ (mass * r @ x)
    loss, u, total = (np.clip(x @ w, -clip, clip) - r) ** 2, x * (r - x @ w)[:, None] - lam * w, 0
    for sample in map(list, itertools.product(range(3), repeat=m)):
        second = 2 / m**2 * sum(u[i] @ k @ u[j] for i, j in itertools.permutations(sample, 2))
        total += mass[sample].prod() * (second - loss[sample].mean() + mass @ loss) ** 2
    prediction = Prediction(Population(x, r, weights=mass), np.array([lam]), np.array([clip]))
    assert prediction.moment(m).item() == pytest.approx(total, rel=1e-12)
