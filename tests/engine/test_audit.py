"""Each field of the audit against its definition, by refits."""

import numpy as np
import pytest
from htl_stability import Population
from htl_stability.engine.audit import AVERAGED, LARGEST, Audit
from htl_stability.engine.samples import Drawn, Enumerated
from htl_stability.engine.simulation import observed
from numpy.testing import assert_allclose
from refits import losses, ridge, spelled_out, table

LAMBDAS, CLIPS = np.array([0.003, 0.4]), np.array([0.3, np.inf])


def by_refits(population, sample, pairs, lam, clip):
    x, r, alpha = population.x, population.residuals, len(sample) * lam
    left, fresh, probabilities = map(np.array, zip(*pairs, strict=True))

    def refit(rows):
        return ridge(x[rows], r[rows], alpha)

    def less(row):
        place = sample.index(row)
        return sample[:place] + sample[place + 1 :]

    def defect(rows):
        loss = losses(x, r, refit(rows), clip)
        return population.weights @ loss - loss[rows].mean()

    w, without = refit(sample), {row: refit(less(row)) for row in sample}
    columns, identity = x[sample].T, np.eye(x.shape[1])
    inner = np.linalg.inv(columns.T @ columns + alpha * np.eye(len(sample)))
    eigenvalues = np.linalg.eigvalsh(identity - columns @ inner @ columns.T)
    pull = np.linalg.inv(columns @ columns.T + alpha * identity)
    a = np.clip(x[fresh] @ w, -clip, clip)
    b = np.clip([x[z] @ without[i] for i, z, _ in pairs], -clip, clip)
    full, fewer = (a - r[fresh]) ** 2, (b - r[fresh]) ** 2
    side = (a - b) ** 2 + 2 * np.abs((b - r[fresh]) * (a - b))
    swapped = [*less(left[0]), fresh[0]]
    return {
        "norm": np.linalg.norm(w),
        "squared_norm": w @ w,
        "influence": max(abs(x[z] @ pull @ x[i]) for i, z, _ in pairs),
        "top_eigenvalue": eigenvalues[-1],
        "eigenvalue_deficit": 1 - eigenvalues[0],
        "lemma3_side": probabilities @ side,
        "lemma3_ratio": (np.abs(full - fewer) / np.where(side > 0, side, 1)).max(),
        "left_loss_ratio": max(
            ((x[i] @ without[i] - r[i]) / (x[i] @ w - r[i])) ** 2 for i in sample
        ),
        "fresh_loss_ratio": (fewer / full).max(),
        "beyond_kappa": probabilities @ (fewer > (1 + 1 / alpha) ** 2 * full),
        "swap_loss": np.abs(losses(x, r, refit(swapped), clip)[fresh] - full).max(),
        "swap_defect": abs(defect(swapped) - defect(sample)),
    }


@pytest.mark.parametrize("lambdas", [LAMBDAS, np.append(LAMBDAS, 1e-8)], ids=["gram", "svd"])
@pytest.mark.parametrize(
    ("rows", "features", "m"),
    [(40, 3, 12), (40, 9, 5), (9, 4, 4), (6, 2, 15), (4, 7, 8), (9, 2, 2)],
)
def test_every_field_equals_its_definition(rows, features, m, lambdas):
    population = Population(*table(rows, features), np.arange(rows) + 3.0)
    sampler = Drawn(population, m, 0)
    record = observed(sampler, lambdas, [Audit(population, CLIPS)], range(6))
    assert set(record) == {*LARGEST, *AVERAGED}
    for n, i, j in np.ndindex(6, 2, 2):
        expected = by_refits(population, *spelled_out(sampler(n, n + 1)), LAMBDAS[i], CLIPS[j])
        for name, values in record.items():
            assert_allclose(values[n, i, j], expected[name], 1e-8, 1e-11, err_msg=name)


def test_an_enumerated_swap_replaces_a_point_of_the_sample_by_another_point():
    population = Population(*table(3, 2), [3, 2, 1])
    sampler = Enumerated(population, 3)
    record = observed(sampler, LAMBDAS, [Audit(population, CLIPS)], range(10))
    for n, i, j in np.ndindex(10, 2, 2):
        sample, pairs = spelled_out(sampler(n, n + 1))
        assert pairs[0][0] in sample and pairs[0][0] != pairs[0][1]
        pairs = [
            (a, z, sample.count(a) / 3 * population.weights[z]) for a, z, _ in pairs if a in sample
        ]
        expected = by_refits(population, sample, pairs, LAMBDAS[i], CLIPS[j])
        for name, values in record.items():
            assert_allclose(values[n, i, j], expected[name], 1e-8, 1e-11, err_msg=name)


def test_kappa_squared_bounds_the_loss_ratio_at_the_left_out_point_but_not_at_a_fresh_one():
    population, m, lambdas = Population(*table(200, 5)), 10, np.array([0.1])
    record = observed(Drawn(population, m, 0), lambdas, [Audit(population, CLIPS)], range(256))
    assert record["left_loss_ratio"].max() <= 4 < record["fresh_loss_ratio"].max()


def test_the_top_eigenvalue_is_exactly_1_when_the_points_do_not_span_the_space():
    x, y, _ = table(30, 2)
    for points, reaches_one in ((x, False), (x @ [[0.6, 0, 0.3], [0.2, 0.5, -0.1]], True)):
        population = Population(points, y)
        record = observed(Drawn(population, 12, 0), LAMBDAS, [Audit(population, CLIPS)], range(50))
        assert ((record["top_eigenvalue"] == 1) == reaches_one).all()


def test_a_pair_that_attains_kappa_is_not_counted_as_beyond_it():
    """Of orthonormal rows, a lone one's loss grows by just κ² when it is left out."""
    population = Population(np.eye(3), [1.0, -2.0, 0.7])
    lambdas = np.geomspace(0.01, 10, 40)
    audit = Audit(population, np.array([np.inf]))
    record = observed(Enumerated(population, 3), lambdas, [audit], range(10))
    attained = record["fresh_loss_ratio"].max(axis=0)[:, 0]
    assert attained == pytest.approx((1 + 1 / (3 * lambdas)) ** 2)
    assert not record["beyond_kappa"].any()
