"""Algorithm 1 of the erratum on one sample, and what that sample can say about its risk."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from htl_stability import limits
from htl_stability.arguments import grid, points, positive
from htl_stability.errors import InputError
from htl_stability.learning import intervals
from htl_stability.learning.kernels import default_bandwidth, rbf
from htl_stability.learning.leave_out import blocks, chosen, clipped_losses
from htl_stability.learning.nested import Estimate, leave_two_out
from htl_stability.learning.solvers import Dual, Linear, Solver

LEAST_KERNEL_LAMBDA = 1e-12
"""A kernel matrix costs a relative error of up to 1e-16/λ."""


@dataclass(frozen=True)
class _Sample:
    """Checked arguments of `fit`."""

    x: np.ndarray
    residuals: np.ndarray
    source: np.ndarray
    feature_names: list[object] | None


class Model:
    """f(x) = T_C(x·coef) + f′(x). With a kernel, x stands for its values at the training rows.

    What `predict` does not need is computed when it is first asked for.
    """

    def __init__(
        self, sample: _Sample, lambdas: np.ndarray, clip: float, bandwidth: float | None
    ) -> None:
        self._sample, self._lambdas = sample, lambdas
        self.clip, self.bandwidth = clip, bandwidth
        self.uses_source, self.feature_names = bool(sample.source.any()), sample.feature_names
        x, alphas = sample.x, len(sample.x) * lambdas
        self._solver: Solver = (
            Linear(x, alphas) if bandwidth is None else Dual(rbf(x, x, bandwidth), alphas)
        )
        self._ridge = int(chosen(self._loo_risks)) if len(lambdas) > 1 else 0
        self.lam = float(lambdas[self._ridge])
        """The λ that was given, or that leave-one-out picked from the grid."""
        self.coef = self._solver.coef(sample.residuals, self._ridge)

    def __repr__(self) -> str:
        rows, features = self._sample.x.shape
        kernel = "" if self.bandwidth is None else f", rbf bandwidth={self.bandwidth:.4g}"
        return f"Model({rows} points, {features} features, λ={self.lam:g}, C={self.clip:g}{kernel})"

    def predict(self, x: ArrayLike, source: ArrayLike | None = None) -> np.ndarray:
        """Predict at the rows of x, given the source's predictions there."""
        if source is None and self.uses_source:
            raise InputError("the model was fitted with a source: give its predictions at x too")
        names, known = _feature_names(x), self._sample.x
        if names and self.feature_names and names != self.feature_names:
            raise InputError(f"x has the columns {names}, but the model has {self.feature_names}")
        x, source = points(x, source=source)
        if x.shape[1] != known.shape[1]:
            raise InputError(f"x has {x.shape[1]} features, but the model has {known.shape[1]}")
        if self.bandwidth is None:
            learned = x @ self.coef
        else:
            parts = blocks(len(x), len(known), fewest=256)
            learned = np.concatenate([rbf(x[p], known, self.bandwidth) @ self.coef for p in parts])
        return np.clip(learned, -self.clip, self.clip) + source

    @cached_property
    def loo_predictions(self) -> np.ndarray:
        """At each training row, the prediction of the model fitted without it, at `lam`."""
        residuals, maker = self._sample.residuals, self._solver.maker
        errors = maker.training(residuals, self._ridge) / maker.slack[self._ridge]
        return np.clip(residuals - errors, -self.clip, self.clip) + self._sample.source

    @property
    def loo_risk(self) -> float:
        """R^loo at `lam`. The least of a grid flatters the model: report `nested_risk` then."""
        return float(self._loo_risks[self._ridge])

    @property
    def loo_curve(self) -> dict[float, float]:
        """R^loo at each λ of the grid."""
        return dict(zip(self._lambdas.tolist(), self._loo_risks.tolist(), strict=True))

    @property
    def moment_bound(self) -> float:
        """V̂ at `lam`. Its mean bounds V̄, the mean squared error of R^loo as an estimate of R̄."""
        return float(self._fixed.moment[0])

    @property
    def nested_risk(self) -> float:
        """The mean loss of each row at the λ that the other rows pick; for one λ, `loo_risk`."""
        return self.loo_risk if len(self._lambdas) == 1 else float(self._picked.risk)

    def risk_interval(self, level: float = 0.95) -> tuple[float, float]:
        """An approximate interval for the model's true risk, which allows for the picking of λ."""
        chance = positive("level", level)
        if chance.ndim or chance >= 1:
            raise InputError(f"level must be one number between 0 and 1, such as 0.95, not {level}")
        estimate = self._fixed if len(self._lambdas) == 1 else self._picked
        low, high = intervals.risk_interval(*estimate, float(chance))
        return low.item(), high.item()

    @cached_property
    def _loo_risks(self) -> np.ndarray:
        residuals = self._sample.residuals
        errors = self._solver.maker.one_out(residuals)
        if self.clip == math.inf:  # saves an array as large as the errors
            return np.vecdot(errors, errors) / len(residuals)
        return clipped_losses(errors, residuals, self.clip).mean(axis=1)

    @cached_property
    def _fixed(self) -> Estimate:
        only = slice(self._ridge, self._ridge + 1)
        return leave_two_out(self._solver.maker, self._paired_residuals, self.clip, only).fixed()

    @cached_property
    def _picked(self) -> Estimate:
        return leave_two_out(self._solver.maker, self._paired_residuals, self.clip).picked()

    @property
    def _paired_residuals(self) -> np.ndarray:
        if len(self._sample.residuals) < 2:
            raise InputError("this leaves out two rows at a time, but the model has only one")
        return self._sample.residuals


def fit(
    x: ArrayLike,
    y: ArrayLike,
    source: ArrayLike | None = None,
    *,
    lam: ArrayLike,
    clip: float = math.inf,
    kernel: str = "linear",
    bandwidth: float | None = None,
) -> Model:
    """Minimise mean((x·w + source − y)²) + lam·‖w‖², and clip x·w to [−clip, clip].

    `source` holds f′ at the rows of x; omitted, f′ = 0. Leaving a row out keeps the ridge m·lam.
    From a list `lam`, the value with the least leave-one-out risk is used, or the largest of ties.

    `kernel="rbf"` fits in the feature space of exp(−‖x − x′‖²/(2·bandwidth²)). The bandwidth's
    default is the rows' root mean square distance from their centre.
    """
    names = _feature_names(x)
    x, y, offset = points(x, y=y, source=source)
    lambdas = np.unique(grid("lam", positive("lam", lam)))
    clip = _single("clip", positive("clip", clip, zero=True, infinite=True))
    sample = _Sample(x, y - offset, offset, names)
    bandwidth = _bandwidth(x, kernel, bandwidth)
    if bandwidth is not None and lambdas[0] < LEAST_KERNEL_LAMBDA:
        raise InputError(
            f"with a kernel, λ = {lambdas[0]:g} is lost in rounding: "
            f"use {LEAST_KERNEL_LAMBDA} or more"
        )
    return Model(sample, lambdas, clip, bandwidth)


def _bandwidth(x: np.ndarray, kernel: str, bandwidth: float | None) -> float | None:
    """The RBF kernel's, or None for the linear kernel."""
    if not isinstance(kernel, str) or kernel not in ("linear", "rbf"):
        raise InputError(f"kernel must be 'linear' or 'rbf', not {kernel!r}")
    if kernel == "linear":
        if bandwidth is not None:
            raise InputError("the linear kernel has no bandwidth: add kernel='rbf'")
        return None
    if len(x) > limits.FIT_KERNEL_ROWS:
        raise InputError(
            f"a kernel takes at most {limits.FIT_KERNEL_ROWS:,} rows, not {len(x):,}, as its time "
            "grows with their cube: TransferRidge takes any number"
        )
    if bandwidth is None:
        return default_bandwidth(x)
    return _single("bandwidth", positive("bandwidth", bandwidth))


def _single(name: str, value: np.ndarray) -> float:
    if value.ndim:
        raise InputError(f"{name} must be a single number")
    return float(value)


def _feature_names(x: ArrayLike) -> list[object] | None:
    return list(x.columns) if hasattr(x, "columns") else None
