"""A formula for V from the population alone. It is an approximation, never a bound.

Let K = (Σ + λI)⁻¹ and w* = K·E xr, the model that an endless sample would give. Let ℓ* be its
clipped loss, and u = x(r − x·w*) − λw*, which has mean 0. To second order R − R^loo is U − T, where

    T = the sample's mean of ℓ*, less E ℓ*          U = (2/m²) Σ_{i≠j} u_iᵀ K u_j

These are uncorrelated, so E (U − T)² = Var(ℓ*)/m + 8 (m − 1)/m³ · tr((K · E uuᵀ)²).
"""

import numpy as np

from htl_stability.populations.population import Population


class Prediction:
    """The formula's two terms, which serve every m."""

    def __init__(self, population: Population, lambdas: np.ndarray, clips: np.ndarray) -> None:
        (rows, spectrum), r, mass = population.principal, population.residuals, population.weights
        cross, variances, traces = (mass * r) @ rows, [], []
        for lam in lambdas:
            inverse = 1 / (spectrum + lam)
            model = inverse * cross
            predictions = rows @ model
            losses = (predictions.clip(-clips[:, None], clips[:, None]) - r) ** 2
            variances.append((losses - (losses @ mass)[:, None]) ** 2 @ mass)
            u = rows * (r - predictions)[:, None]
            u -= lam * model
            u *= np.sqrt(mass)[:, None]
            traces.append([inverse @ (u.T @ u) ** 2 @ inverse])
        self._variances, self._traces = np.array(variances), np.array(traces)

    def moment(self, m: int) -> np.ndarray:
        """E (U − T)², (lambdas, clips)."""
        return self._variances / m + 8 * (m - 1) / m**3 * self._traces
