"""A population in the feature space of the Gaussian (RBF) kernel.

Algorithm 1 sees its points only through their inner products. So any rows Φ with ΦΦᵀ = K, the
population's kernel matrix, stand for the points exactly, and the engine needs no change. As
k(x, x) = 1, the rows lie on the unit sphere.
"""

import numpy as np

from htl_stability import limits
from htl_stability.errors import InputError
from htl_stability.learning.kernels import default_bandwidth, rbf
from htl_stability.populations.population import Population


def _features(gram: np.ndarray) -> np.ndarray:
    """Φ, by Cholesky's method with pivoting, which stops once only rounding is left of K."""
    from scipy.linalg.lapack import dpstrf  # slow to import, and most populations have no kernel

    factor, pivots, rank, _ = dpstrf(gram.T, lower=True, overwrite_a=True)
    features = np.empty((len(gram), rank))
    features[pivots - 1] = np.tril(factor[:, :rank])
    return features


def with_rbf(population: Population, bandwidth: float | None = None) -> tuple[Population, float]:
    """The same points, targets and source in the kernel's feature space, and the bandwidth used."""
    if len(population) > limits.KERNEL_POINTS:
        raise InputError(limits.too_large_for_kernel(len(population)))
    x, weights = population.x, population.weights
    bandwidth = bandwidth or default_bandwidth(x, weights)
    gram = rbf(x, x, bandwidth)
    np.fill_diagonal(gram, 1)
    return Population(_features(gram), population.y, population.source, weights), bandwidth
