"""Synthetic populations. docs/theory.md says which exponent each one shows."""

import numpy as np

from htl_stability.populations.dataset import Dataset


def _unit_vectors(rng: np.random.Generator, count: int, dimension: int) -> np.ndarray:
    vectors = rng.standard_normal((count, dimension))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def linear(
    *, points: int, dimension: int, spectrum: float, noise: float, source_error: float, seed: int
) -> Dataset:
    """Gaussian features with variances j^−spectrum, a linear target and a linear source.

    The signal has root mean square 1, the uniform noise `noise`, the source's error `source_error`.
    """
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((points, dimension)) * np.arange(1, dimension + 1) ** (-spectrum / 2)
    x /= np.linalg.norm(x, axis=1).max()
    signal, error = (
        values / np.sqrt(np.mean(values**2)) for values in _unit_vectors(rng, 2, dimension) @ x.T
    )
    y = signal + noise * np.sqrt(3) * rng.uniform(-1, 1, points)
    return Dataset(
        x, y, signal + source_error * error, description="Synthetic: a linear target with noise."
    )


def sphere(*, directions: int, dimension: int, seed: int) -> Dataset:
    """Points on the unit sphere, each once with r = 1 and once with r = −1."""
    x = _unit_vectors(np.random.default_rng(seed), directions, dimension).repeat(2, axis=0)
    y = np.tile([1.0, -1.0], directions)
    return Dataset(x, y, 0 * y, description="Synthetic: pure noise on the unit sphere.")


def rare_errors(*, directions: int, dimension: int, probability: float, seed: int) -> Dataset:
    """Points on the unit sphere, where the source is wrong by ±1 with the given probability."""
    x = _unit_vectors(np.random.default_rng(seed), directions, dimension).repeat(3, axis=0)
    y = np.tile([0.0, 1.0, -1.0], directions)
    weights = np.tile([1 - probability, probability / 2, probability / 2], directions)
    return Dataset(x, y, 0 * y, weights, "Synthetic: a source that is wrong rarely, but by ±1.")


def rare_leverage(*, lam: float) -> Dataset:
    """One feature and r = 1: x = √λ, except x = 1 with probability λ/4."""
    x, weights = np.array([[np.sqrt(lam)], [1.0]]), np.array([1 - lam / 4, lam / 4])
    return Dataset(x, np.ones(2), np.zeros(2), weights, "Synthetic: a rare point of high leverage.")


def lever(*, lam: float) -> Dataset:
    """The four points that attain the order of β: √λ·e₁, (−e₁ ± e₂)/√2 and e₂, all with r = 1."""
    half = np.sqrt(0.5)
    x = np.array([[np.sqrt(lam), 0], [-half, half], [-half, -half], [0, 1]])
    return Dataset(x, np.ones(4), np.zeros(4), description="Synthetic: the worst case for β.")
