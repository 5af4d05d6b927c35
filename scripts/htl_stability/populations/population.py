"""The distribution μ as a finite weighted table, so that R′, A and every true risk are exact."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from htl_stability.arguments import ROUNDING, points
from htl_stability.errors import InputError
from htl_stability.populations.lookup import Lookup
from htl_stability.populations.risk import TrueRisk


class Population:
    """Rows x in the unit ball, targets y, and the source's predictions (omitted: f′ = 0).

    `weights` need not sum to 1. A row of weight 0 is outside the support and is left out.
    """

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        source: ArrayLike | None = None,
        weights: ArrayLike | None = None,
    ) -> None:
        x, y, source, mass = points(x, y=y, source=source, weights=weights)
        if weights is None:
            mass += 1
        if (mass < 0).any() or not mass.any():
            raise InputError("weights must be at least 0, and not all 0")
        norms = np.sqrt(np.vecdot(x, x)) * (mass > 0)
        if norms.max() > 1 + ROUNDING:
            raise InputError(
                f"row {norms.argmax()} of x has norm {norms.max():.6g}, but the theory needs every "
                "row in the unit ball: divide x by its largest row norm"
            )
        outside = norms > 1 + 1e-12  # by enough to break a tight bound
        x[outside] /= norms[outside, None]
        if not mass.all():
            x, y, source, mass = (column[mass > 0] for column in (x, y, source, mass))
        self.x, self.y, self.source = x, y, source
        self.weights = mass / mass.sum()
        self.uniform = bool((mass == mass[0]).all())
        self.residuals = y - source
        self.source_risk = float(self.weights @ self.residuals**2)
        """R′, the mean squared residual."""
        self.residual_bound = float(np.abs(self.residuals).max())
        """A, the largest residual in the support."""
        for array in (self.x, self.y, self.source, self.weights, self.residuals):
            array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.x)

    def __repr__(self) -> str:
        return (
            f"Population({len(self)} points, {self.x.shape[1]} features, "
            f"R′={self.source_risk:.4g}, A={self.residual_bound:.4g})"
        )

    @cached_property
    def risk(self) -> TrueRisk:
        """The true risk of corrections to the source."""
        return TrueRisk(self.x, self.residuals, self.weights)

    @cached_property
    def gram(self) -> np.ndarray:
        """The inner products of all pairs of rows."""
        return self.x @ self.x.T

    @cached_property
    def principal(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows in axes where Σ = E xxᵀ is diagonal, (points, q), and that diagonal, (q,).

        There are q = min(points, features) axes, which span the rows.
        """
        x = self.x if self.x.shape[1] <= len(self) else np.asarray(np.linalg.qr(self.x.T, "r")).T
        rooted = x * np.sqrt(self.weights)[:, None]
        rows = x @ np.linalg.eigh(rooted.T @ rooted).eigenvectors
        return rows, self.weights @ rows**2

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.weights)

    def rows_at(self, uniform: np.ndarray) -> np.ndarray:
        """The rows that draws from [0, 1) pick."""
        if self.uniform:
            return (uniform * len(self)).astype(np.intp)
        return self._lookup(uniform)
