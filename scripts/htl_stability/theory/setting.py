"""What a bound is a function of: five numbers, and what else is known of the population."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from htl_stability.arguments import ROUNDING, positive
from htl_stability.errors import InputError

Array = np.ndarray

POPULATION = (
    "dimension",
    "effective_dimension",
    "smallest_eigenvalue",
    "largest_eigenvalue",
    "fourth_moment",
)
"""The attributes of a `Setting` that may be unknown, which are also columns of a table of cells."""


def population_columns(spectrum: Array, fourth_moment: ArrayLike, lam: Array) -> dict[str, Array]:
    """POPULATION, from all the eigenvalues (..., d) of Σ = E xxᵀ, E r⁴ and λ."""
    return {
        "dimension": np.array(spectrum.shape[-1]),
        "effective_dimension": (spectrum / (spectrum + lam[..., None])).sum(axis=-1),
        "smallest_eigenvalue": spectrum.min(axis=-1),
        "largest_eigenvalue": spectrum.max(axis=-1),
        "fourth_moment": np.asarray(fourth_moment),
    }


def _if_known(name: str, value: ArrayLike | None) -> Array:
    return np.array(np.nan) if value is None else positive(name, value, zero=True, infinite=True)


class Setting:
    """m, λ, C, R′ and A: numbers, arrays or pandas columns, broadcast against each other.

    A conjecture may also use the population's dimension, its effective dimension tr Σ(Σ + λ)⁻¹,
    the smallest and largest eigenvalues of Σ = E xxᵀ, and E r⁴. Each is NaN unless it is given.
    """

    def __init__(
        self,
        *,
        m: ArrayLike,
        lam: ArrayLike,
        clip: ArrayLike = np.inf,
        source_risk: ArrayLike,
        residual_bound: ArrayLike,
        dimension: ArrayLike | None = None,
        effective_dimension: ArrayLike | None = None,
        smallest_eigenvalue: ArrayLike | None = None,
        largest_eigenvalue: ArrayLike | None = None,
        fourth_moment: ArrayLike | None = None,
    ) -> None:
        arrays = (
            positive("m", m),
            positive("lam", lam),
            positive("clip", clip, zero=True, infinite=True),
            positive("source_risk", source_risk, zero=True),
            positive("residual_bound", residual_bound, zero=True),
            _if_known("dimension", dimension),
            _if_known("effective_dimension", effective_dimension),
            _if_known("smallest_eigenvalue", smallest_eigenvalue),
            _if_known("largest_eigenvalue", largest_eigenvalue),
            _if_known("fourth_moment", fourth_moment),
        )
        try:
            broadcast = np.broadcast_arrays(*arrays)
        except ValueError:
            shapes = [array.shape for array in arrays if array.ndim]
            raise InputError(f"the shapes {shapes} do not broadcast") from None
        self.m, self.lam, self.clip, self.source_risk, self.residual_bound = broadcast[:5]
        self.dimension, self.effective_dimension = broadcast[5:7]
        self.smallest_eigenvalue, self.largest_eigenvalue, self.fourth_moment = broadcast[7:]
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
            **{name: table[name] for name in POPULATION if name in _columns(table)},
        )


def _columns(table: Any) -> Any:
    """The names in a mapping, a data frame or one of its rows, or a structured array."""
    return table.keys() if hasattr(table, "keys") else table.dtype.names


Bound = Callable[[Setting], Array]


def needs(*conditions: str) -> Callable[[Bound], Bound]:
    """Make a bound NaN wherever one of these attributes of its `Setting` is false."""

    def restrict(bound: Bound) -> Bound:
        @wraps(bound)
        def restricted(s: Setting) -> Array:
            return np.where(np.all([getattr(s, c) for c in conditions], axis=0), bound(s), np.nan)

        return restricted

    return restrict
