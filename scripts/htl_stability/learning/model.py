"""Algorithm 1 of the erratum on one sample."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from htl_stability.arguments import points, positive
from htl_stability.errors import InputError
from htl_stability.learning.ridge import by_svd

LONE = 1e-6
"""A tall sample's row with 1 − H_ii below this has lost too many digits, and is refitted."""


@dataclass(frozen=True)
class Model:
    """f(x) = T_C(x·coef) + f′(x)."""

    coef: np.ndarray
    clip: float
    loo_predictions: np.ndarray
    """At each training row, the prediction of the model fitted without it."""
    uses_source: bool
    feature_names: list[object] | None

    def predict(self, x: ArrayLike, source: ArrayLike | None = None) -> np.ndarray:
        """Predict at the rows of x, given the source's predictions there."""
        if source is None and self.uses_source:
            raise InputError("the model was fitted with a source: give its predictions at x too")
        names = _feature_names(x)
        if names and self.feature_names and names != self.feature_names:
            raise InputError(f"x has the columns {names}, but the model has {self.feature_names}")
        x, source = points(x, source=source)
        if x.shape[1] != len(self.coef):
            raise InputError(f"x has {x.shape[1]} features, but the model has {len(self.coef)}")
        return np.clip(x @ self.coef, -self.clip, self.clip) + source


def fit(
    x: ArrayLike,
    y: ArrayLike,
    source: ArrayLike | None = None,
    *,
    lam: float,
    clip: float = math.inf,
) -> Model:
    """Minimise mean((x·w + source − y)²) + lam·‖w‖², and clip x·w to [−clip, clip].

    `source` holds f′ at the rows of x; omitted, f′ = 0. Leaving a row out keeps the ridge m·lam.
    """
    names = _feature_names(x)
    x, y, offset = points(x, y=y, source=source)
    if np.ndim(lam) or np.ndim(clip):
        raise InputError("lam and clip must be single numbers; `simulate` takes grids")
    alphas = len(x) * positive("lam", [lam])
    clip = float(positive("clip", clip, zero=True, infinite=True))
    residuals = y - offset
    ridge = by_svd(x[None], alphas)
    coordinates, training = ridge.solve(residuals[None])
    left_out = residuals - (training / ridge.slack)[0, 0]
    if not ridge.wide:
        for row in np.flatnonzero(ridge.slack[0, 0] < LONE).tolist():
            left_out[row] = x[row] @ _without(row, x, residuals, alphas[0])
    return Model(
        coef=ridge.coef(coordinates)[0, 0],
        clip=clip,
        loo_predictions=np.clip(left_out, -clip, clip) + offset,
        uses_source=bool(offset.any()),
        feature_names=names,
    )


def _without(row: int, x: np.ndarray, residuals: np.ndarray, alpha: float) -> np.ndarray:
    """w_{S∖i} by QR and iterative refinement, which respects the zeros and scales of x."""
    x, residuals = np.delete(x, row, axis=0), np.delete(residuals, row)
    coef, penalty = np.zeros(x.shape[1]), math.sqrt(alpha) * np.eye(x.shape[1])
    inverse = np.linalg.inv(np.linalg.qr(np.vstack([x, penalty]), mode="r"))
    for _ in range(4):
        coef += inverse @ (((residuals - x @ coef) @ x - alpha * coef) @ inverse)
    return coef


def _feature_names(x: ArrayLike) -> list[object] | None:
    return list(x.columns) if hasattr(x, "columns") else None
