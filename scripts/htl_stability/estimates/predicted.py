"""A formula for V from the population alone. It is an approximation, never a bound.

Let K = (Σ + λI)⁻¹ and w* = K·E xr, the model that an endless sample would give. Let ℓ* be its
clipped loss, and u = x(r − x·w*) − λw*, which has mean 0. To second order R − R^loo is U − T, where

    T = the sample's mean of ℓ*, less E ℓ*          U = (2/m²) Σ_{i≠j} u_iᵀ K u_j

These are uncorrelated, so E (U − T)² = Var(ℓ*)/m + 8 (m − 1)/m³ · tr((K · E uuᵀ)²).
"""

import numpy as np

from htl_stability.populations.population import Population


def moment_predicted(
    population: Population, m: int, lambdas: np.ndarray, clips: np.ndarray
) -> np.ndarray:
    """E (U − T)², (lambdas, clips)."""
    (rows, spectrum), r, mass = population.principal, population.residuals, population.weights
    cross, predicted = (mass * r) @ rows, np.empty((len(lambdas), len(clips)))
    for line, lam in zip(predicted, lambdas, strict=True):
        model = cross / (spectrum + lam)
        predictions = rows @ model
        losses = (predictions.clip(-clips[:, None], clips[:, None]) - r) ** 2
        variances = (losses - (losses @ mass)[:, None]) ** 2 @ mass
        u = rows * (r - predictions)[:, None]
        u -= lam * model
        u *= np.sqrt(mass)[:, None]
        inverse = 1 / (spectrum + lam)
        line[:] = variances / m + 8 * (m - 1) / m**3 * (inverse @ (u.T @ u) ** 2 @ inverse)
    return predicted
