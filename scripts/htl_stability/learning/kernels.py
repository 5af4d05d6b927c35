"""The Gaussian (RBF) kernel. It has k(x, x) = 1, so its feature space keeps the unit ball."""

import numpy as np


def default_bandwidth(x: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The rows' root mean square distance from their centre, or 1 if they are all equal.

    Two rows at a typical distance then have k = 1/e.
    """
    shifted = x - x[0]  # exactly 0 for equal rows, which subtracting a rounded mean is not
    centred = shifted - np.average(shifted, axis=0, weights=weights)
    return float(np.sqrt(np.average(np.vecdot(centred, centred), weights=weights))) or 1.0


def squared_distances(x: np.ndarray, z: np.ndarray) -> np.ndarray:
    """‖x_i − z_j‖², (rows of x, rows of z)."""
    centre = z.mean(axis=0)  # far from the origin, the expansion below would cancel
    x, z = x - centre, z - centre
    distances = x @ (-2 * z.T)
    distances += np.vecdot(x, x)[:, None]
    distances += np.vecdot(z, z)
    return np.maximum(distances, 0, out=distances)


def rbf(x: np.ndarray, z: np.ndarray, bandwidth: float) -> np.ndarray:
    """k(x_i, z_j) = exp(−‖x_i − z_j‖² / (2·bandwidth²)), (rows of x, rows of z)."""
    exponents = squared_distances(x, z)
    exponents *= -0.5 / bandwidth**2
    return np.exp(exponents, out=exponents)


def eigenpairs(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvectors (m, m), as columns, and ascending eigenvalues (m,) of a Gram matrix.

    Eigenvalues that rounding made negative are 0.
    """
    spectrum, vectors = np.linalg.eigh(gram)
    return vectors, np.maximum(spectrum, 0)
