"""The first terms of R − R^loo, whose moments the population gives exactly: the control variate.

A leave-one-out model sees n = m − 1 points at the ridge α = mλ. On average its (XᵀX + αI)⁻¹ is near

    K = (nΣ/(1 + τ) + αI)⁻¹,  where τ = tr ΣK,

and the model itself is near the fixed w = nK·E xr/(1 + τ). Give each point that model's clipped
loss ℓ, its error e = r − x·w, its leverage h = xᵀKx, and its pull u = xe/√(1 + h), less the mean of
that. Then R − R^loo is near U − T − W, where the sums are over different points of the sample:

    T = (1/m) Σ (ℓ_i − E ℓ)
    U = (2/m) Σ u_iᵀ K u_j
    W = (3/m) Σ u_iᵀ K (x_k x_kᵀ − Σ) K u_j / (1 + τ)

Every factor has mean 0, so the three are uncorrelated, whatever K and w are. Therefore

    (U − T)² − 2(U − T)W   has the mean   Var(ℓ)/m + 8 (m − 1)/m · tr((K·E uuᵀ)²).

For large m this is `estimates.predicted`. The finer K and w serve better where m is near d.
"""

import numpy as np

from htl_stability.engine.loops import gather
from htl_stability.engine.samples import Samples
from htl_stability.populations.population import Population
from htl_stability.records import Record

WORTH_A_THIRD_TERM = 1e-3
"""W costs about half a fit for each λ. It is left out if E W² is below this share of V."""
MOST_THIRD_TERMS, LARGEST_LEVERAGE = 3, 0.5
"""A grid's hardest λ sets its replicates, so W serves all the λ's that need it or none. It serves
none if they are more than this, or if a point has more leverage and the series converges slowly."""


def _mean_leverage(spectrum: np.ndarray, n: int, alphas: np.ndarray) -> np.ndarray:
    """τ for each α, by bisecting its logarithm. tr ΣK/τ falls as τ grows, and tr Σ ≤ 1."""
    low, high = np.full(len(alphas), -60.0), -np.log(alphas)
    for _ in range(24):
        tau = np.exp(middle := (low + high) / 2)[:, None]
        above = (spectrum / (n * spectrum / (1 + tau) + alphas[:, None])).sum(axis=1) > tau[:, 0]
        low, high = np.where(above, middle, low), np.where(above, high, middle)
    return np.exp(high)


class Expansion:
    """Tables over the population's N points, in its q principal axes, for l λ's and c clips."""

    def __init__(
        self, population: Population, m: int, lambdas: np.ndarray, clips: np.ndarray
    ) -> None:
        (z, spectrum), r, mass = population.principal, population.residuals, population.weights
        self.population, self.m = population, m
        self.tau = _mean_leverage(spectrum, m - 1, m * lambdas)
        seen = (m - 1) / (1 + self.tau[:, None])
        self.inverse = inverse = 1 / (seen * spectrum + m * lambdas[:, None])
        """The diagonal of K, (l, q)."""
        predictions = z @ (seen * inverse * ((mass * r) @ z)).T
        self.leverage = z**2 @ inverse.T
        """h, (N, l)."""
        self.losses = (predictions[..., None].clip(-clips, clips) - r[:, None, None]) ** 2
        """ℓ, (N, l, c)."""
        self.centred_losses = self.losses - np.tensordot(mass, self.losses, 1)

        # A point's u is its row times a factor, less the mean.
        self._factors = factors = (r[:, None] - predictions) / np.sqrt(1 + self.leverage)
        self._mean = (factors.T * mass) @ z
        along_mean = z @ (inverse * self._mean).T
        self._own_pull = factors * self.leverage - along_mean
        """xᵀKu, (N, l)."""
        squares = factors * (self._own_pull - along_mean) + np.vecdot(inverse, self._mean**2)
        self._summed = np.hstack([squares, self.centred_losses.reshape(len(z), -1)])
        """uᵀKu and ℓ − E ℓ, side by side so that one product sums both over a sample."""

        second = 8 * (m - 1) / m * np.array([self._trace(a) for a in range(len(lambdas))])
        self.mean = np.tensordot(mass, self.centred_losses**2, 1) / m + second[:, None]
        """The control variate's mean, (l, c)."""
        third = 9 / 4 * m * second * ((spectrum * inverse) ** 2).sum(axis=1) / (1 + self.tau) ** 2
        worth = np.flatnonzero(third > WORTH_A_THIRD_TERM * self.mean.min(axis=1))
        converges = m > len(spectrum) and (self.leverage[:, worth] < LARGEST_LEVERAGE).all()
        self.with_third = worth.tolist() if converges and len(worth) <= MOST_THIRD_TERMS else []
        """The λ's at which W is computed. Elsewhere it is taken as 0."""

    def _trace(self, a: int) -> float:
        """tr((K·E uuᵀ)²) at λ number a."""
        population, mean = self.population, self._mean[a]
        rows = population.principal[0] * (self._factors[:, a] * population.weights**0.5)[:, None]
        return self.inverse[a] @ (rows.T @ rows - np.outer(mean, mean)) ** 2 @ self.inverse[a]

    def __call__(self, samples: Samples) -> Record:
        """T (`luck`), U − T (`gap`) and the `control` variate less its mean, each (b, l, c)."""
        m, rows, grid = self.m, samples.rows, len(self.tau)
        counts = np.ones(rows.shape) if samples.counts is None else samples.counts.astype(float)
        root = np.sqrt(counts)
        z = gather.scaled_rows(self.population.principal[0], rows, root)
        factors = gather.scaled_rows(self._factors, rows, root)
        pull = factors.mT @ z - m * self._mean
        sums = np.vecmat(counts, self._summed.take(rows, axis=0))
        luck = sums[:, grid:].reshape(len(rows), grid, -1) / m
        gap = 2 / m * (np.vecdot(pull**2, self.inverse) - sums[:, :grid])[..., None] - luck
        third = np.zeros((len(rows), grid, 1))
        if self.with_third:
            gram = z.mT @ z
            for a in self.with_third:
                third[:, a, 0] = self._third(a, rows, root, z, gram, pull[:, a])
        return {"luck": luck, "gap": gap, "control": gap * (gap - 2 * third) - self.mean}

    def _third(
        self,
        a: int,
        rows: np.ndarray,
        root: np.ndarray,
        z: np.ndarray,
        gram: np.ndarray,
        pull: np.ndarray,
    ) -> np.ndarray:
        """W at λ number a, (b,): the sum over all triples, less those in which a point repeats.

        z holds the samples' rows times `root`, gram is zᵀz, and pull is Σ u.
        """
        m, inverse, mean = self.m, self.inverse[a], self._mean[a]
        all_rows, spectrum = self.population.principal
        scaled = gather.scaled_rows(all_rows, rows, root * self._factors[rows, a])
        step, own = inverse * pull, root * self._own_pull[rows, a]

        def paired_with_pulls(matrix: np.ndarray) -> np.ndarray:
            """Σ uᵀK·matrix·Ku over the sample."""
            matrix = matrix * np.outer(inverse, inverse)
            centring = np.vecdot(matrix @ mean, 2 * pull + m * mean)
            return (matrix * (scaled.mT @ scaled)).sum(axis=(1, 2)) - centring

        excess = gram - (m - 2) * np.diag(spectrum)
        total = np.vecdot(step, np.matvec(excess, step)) - paired_with_pulls(excess)
        total += 2 * np.vecdot(own, own - np.matvec(z, step))
        return 3 / m * total / (1 + self.tau[a])
