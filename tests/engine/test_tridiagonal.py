"""The tridiagonal route against dense linear algebra, on both sides of each size where it turns."""

import math

import numpy as np
import pytest
from engine.test_simulation import assert_equals_refits, population_of
from htl_stability import Population, simulate
from htl_stability.engine.loops.householder import SMALL, tridiagonalise
from htl_stability.engine.loops.tridiagonal import POINTS, STEPS, Tridiagonal
from numpy.testing import assert_allclose, assert_array_equal

SAMPLES = {
    "dense": lambda x: x,
    "rank two": lambda x: x[:, :2],
    "repeated rows": lambda x: x[np.arange(len(x)) // 2],
    "graded": lambda x: x * np.geomspace(1, 1e-12, len(x))[:, None],
    "sparse": lambda x: x * (np.abs(x) > 2),
    "orthogonal": lambda x: np.eye(*x.shape),
    "zero": lambda x: 0 * x,
    "near underflow": lambda x: np.vstack([x[:1], 1e-161 * x[1:]]),
}


def grams(kind, size):
    x = np.random.default_rng(size).standard_normal((3, size, size + 2))
    return np.array([rows @ rows.T for rows in map(SAMPLES[kind], x)])


@pytest.mark.parametrize("size", [1, 2, 3, 37, SMALL, SMALL + 1])
@pytest.mark.parametrize("kind", SAMPLES)
def test_the_upper_triangle_gives_an_orthogonal_reduction(kind, size):
    gram = grams(kind, size)
    axes = np.where(np.tri(size, k=-1), np.nan, gram)
    diagonal, beside = tridiagonalise(axes)
    for a, q, on, off in zip(gram, axes, diagonal, beside[:, :-1], strict=True):
        t = np.diag(on) + np.diag(off, 1) + np.diag(off, -1)
        assert_allclose(q @ q.T, np.eye(size), 0, 1e-14)
        assert_allclose(q.T @ t @ q, a, 0, 1e-14 * np.linalg.norm(a, 2))


@pytest.mark.parametrize("count", [1, 9, POINTS, 2 * POINTS + 3])
@pytest.mark.parametrize("size", [1, STEPS - 1, STEPS, 3 * STEPS + 1])
def test_products_and_forms_equal_those_of_the_dense_inverse(size, count):
    gram, alphas, rng = grams("dense", size), np.array([0.5, 3, 1e4]), np.random.default_rng(0)
    inverse = Tridiagonal(gram.copy(), alphas)
    t = inverse.axes @ gram @ inverse.axes.mT
    dense = np.linalg.inv(t[:, None] + alphas[:, None, None] * np.eye(size))
    left, right = (rng.standard_normal((3, size, n)) for n in (count + 2, count))
    vectors = right[..., 0].copy()
    assert_allclose(inverse.spectrum, np.linalg.eigvalsh(gram), 1e-11)
    assert_allclose(inverse.times(vectors), np.matvec(dense, vectors[:, None]), 1e-11, 1e-13)
    for first in (left, right):
        expected = np.einsum("bip,blij,bjp->blp", first[..., :count], dense, right)
        assert_allclose(inverse.forms(first, right), expected, 1e-11, 1e-13)


@pytest.mark.parametrize(("rows", "features", "m"), [(900, 135, 150), (900, 260, 150)])
def test_samples_large_enough_for_lapack_equal_refits(rows, features, m):
    assert min(features, m - 20) > SMALL
    assert_equals_refits(population_of(rows, features), m, [1e-5, 0.1], [0.3, math.inf], 1)


@pytest.mark.parametrize("m", [5, 9, 30])
def test_one_hot_rows_whose_gram_matrices_fall_apart_equal_refits(m):
    rng = np.random.default_rng(0)
    population = Population(np.eye(7)[np.arange(40) % 7], rng.standard_normal(40))
    assert_equals_refits(population, m, [1e-3, 1], [0.3, math.inf], 6, floor=1e-13)


def test_threads_change_no_bit_of_lapack_s_reduction():
    population = population_of(900, 260)
    one, three = (
        simulate(population, m=150, lambdas=[0.01, 1], replicates=50, threads=n) for n in (1, 3)
    )
    for name, values in vars(one).items():
        assert_array_equal(values, getattr(three, name), err_msg=name)
