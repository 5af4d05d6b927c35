"""The five numbers that every bound is a function of."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from htl_stability.arguments import ROUNDING, positive
from htl_stability.errors import InputError

Array = np.ndarray


class Setting:
    """m, λ, C, R′ and A: numbers, arrays or pandas columns, broadcast against each other."""

    def __init__(
        self,
        *,
        m: ArrayLike,
        lam: ArrayLike,
        clip: ArrayLike = np.inf,
        source_risk: ArrayLike,
        residual_bound: ArrayLike,
    ) -> None:
        arrays = (
            positive("m", m),
            positive("lam", lam),
            positive("clip", clip, zero=True, infinite=True),
            positive("source_risk", source_risk, zero=True),
            positive("residual_bound", residual_bound, zero=True),
        )
        try:
            broadcast = np.broadcast_arrays(*arrays)
        except ValueError:
            raise InputError(f"the shapes {[a.shape for a in arrays]} do not broadcast") from None
        self.m, self.lam, self.clip, self.source_risk, self.residual_bound = broadcast
        if ((self.m < 2) | (self.m % 1 != 0)).any():
            raise InputError("m must be a whole number of at least 2")
        if (self.source_risk > self.residual_bound**2 * (1 + ROUNDING)).any():
            raise InputError("source_risk (E r²) cannot exceed residual_bound² (sup r²)")
        self.ridge = self.m * self.lam
        """α = mλ."""
        self.kappa = 1 + 1 / self.ridge
        self.truncated_norm = np.minimum(self.source_risk / self.lam, self.clip**2)
        """T = T_{C²}(R′/λ)."""
        self.wide_clip = self.clip >= self.residual_bound * (1 - ROUNDING)
        """C ≥ A."""
        self.strong_ridge = self.ridge >= 1 - ROUNDING
        """λ ≥ 1/m."""
        self.usual_range = self.strong_ridge & (self.lam <= 1 + ROUNDING)
        """1/m ≤ λ ≤ 1."""

    @classmethod
    def of(cls, table: Any) -> "Setting":
        """The settings in the rows of a table with the columns of measurements.csv."""
        return cls(
            m=table["m"],
            lam=table["lambda"],
            clip=table["clip"],
            source_risk=table["source_risk"],
            residual_bound=table["residual_bound"],
        )


Bound = Callable[[Setting], Array]


def needs(*conditions: str) -> Callable[[Bound], Bound]:
    """Make a bound NaN wherever one of these attributes of its `Setting` is false."""

    def restrict(bound: Bound) -> Bound:
        @wraps(bound)
        def restricted(s: Setting) -> Array:
            return np.where(np.all([getattr(s, c) for c in conditions], axis=0), bound(s), np.nan)

        return restricted

    return restrict
