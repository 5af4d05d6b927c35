"""Algorithm 1 on many tiny populations in the plane at once, refitted on every sample.

In two dimensions a fit is a 2 × 2 solve, and a sample less one point is just another sample. So
this needs none of the engine's identities, nor its compiler, and the two check each other.

Shapes: s samples, k points, c clips, and n cases, each a population with its λ. The cases come
last, so that every operation runs along them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from htl_stability.records import Record
from htl_stability.theory.setting import population_columns
from htl_stability.trial.multisets import Multisets


@dataclass(frozen=True)
class Cases:
    """Populations in the unit disc with f′ = 0, each with one λ and several clips."""

    x: np.ndarray
    """(2, k, n)"""
    residuals: np.ndarray
    """(k, n)"""
    weights: np.ndarray
    """(k, n), summing to 1."""
    lam: np.ndarray
    """(n,)"""
    clips: np.ndarray
    """(c, n)"""

    def __getitem__(self, which: slice) -> "Cases":
        return Cases(*(getattr(self, field.name)[..., which].copy() for field in fields(self)))

    def gram(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The three entries (s, n) of Σ xxᵀ over each sample."""
        first, second = self.x
        return counts @ first**2, counts @ (first * second), counts @ second**2

    def setting(self, m: int, dimension: int) -> Record:
        """The columns that make a `Setting`. A dimension of 1 leaves out the empty second axis."""
        second = np.einsum("ikn,jkn,kn->ijn", self.x, self.x, self.weights)
        spectrum = np.stack(eigenvalues(second[0, 0], second[0, 1], second[1, 1]), axis=-1)
        fourth_moment = (self.weights * self.residuals**4).sum(axis=0)
        return {
            "m": np.array(m),
            "lambda": self.lam,
            "clip": self.clips,
            "source_risk": (self.weights * self.residuals**2).sum(axis=0),
            "residual_bound": np.abs(self.residuals).max(axis=0),
        } | population_columns(spectrum[:, -dimension:], fourth_moment, self.lam)


def eigenvalues(a: np.ndarray, b: np.ndarray, d: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of [[a, b], [b, d]]: the smaller, which is 0 if it is only rounding, and the larger."""
    most = (a + d) / 2 + np.sqrt(((a - d) / 2) ** 2 + b * b)
    least = a + d - most
    return least * (least > 1e-15 * most), most


class Fitted:
    """Ridge regression with the ridge α on each of the samples."""

    def __init__(self, cases: Cases, samples: Multisets, alpha: np.ndarray) -> None:
        self.cases, self.samples, self.alpha = cases, samples, alpha
        self.counts = samples.counts.astype(float)
        self.gram = a, b, d = cases.gram(self.counts)
        determinant = np.maximum(a * d - b * b, 0) + alpha * (a + d + alpha)
        self._inverse = (d + alpha) / determinant, -b / determinant, (a + alpha) / determinant
        self.coef = self.solve(*(self.counts @ (cases.x * cases.residuals)))
        self.predictions = self.at_points(*self.coef)

    def solve(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """G⁻¹ times a vector with these two entries."""
        a, b, d = self._inverse
        return a * first + b * second, b * first + d * second

    def at_points(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The inner products (s, k, n) of the points with one vector for each sample."""
        return first[:, None] * self.cases.x[0] + second[:, None] * self.cases.x[1]

    @cached_property
    def smaller(self) -> "Fitted":
        """The same α, with a point removed."""
        return Fitted(self.cases, self.samples.smaller[0], self.alpha)


class Clipped:
    """The losses of `Fitted` models at one clip (n,)."""

    def __init__(self, fitted: Fitted, clip: np.ndarray) -> None:
        self.fitted, self.clip, self.samples = fitted, clip, fitted.samples
        self.predictions = np.minimum(np.maximum(fitted.predictions, -clip), clip)
        self.errors = self.predictions - fitted.cases.residuals
        self.losses = self.errors**2

    @cached_property
    def smaller(self) -> "Clipped":
        return Clipped(self.fitted.smaller, self.clip)

    def removals(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each point: its share (s,) of each sample, and the sample that is left without it."""
        return zip(self.fitted.counts.T / self.samples.size, self.samples.smaller[1].T, strict=True)

    def without(self, values: np.ndarray) -> np.ndarray:
        """From values (smaller samples, k, n): each point's own, in the sample that lacks it."""
        return values[self.samples.smaller[1], self.samples.present]

    def sample_mean(self, values: np.ndarray) -> np.ndarray:
        return np.einsum("sk,skn->sn", self.fitted.counts / self.samples.size, values)

    def population_mean(self, values: np.ndarray) -> np.ndarray:
        return np.einsum("kn,skn->sn", self.fitted.cases.weights, values)

    @cached_property
    def risk(self) -> np.ndarray:
        return self.population_mean(self.losses)

    @cached_property
    def loo_risk(self) -> np.ndarray:
        return self.sample_mean(self.without(self.smaller.losses))

    @cached_property
    def defect(self) -> np.ndarray:
        return self.risk - self.sample_mean(self.losses)

    def averaged_risk(self) -> np.ndarray:
        """R̄, the mean true risk of the leave-one-out models."""
        return self.sample_mean(self.smaller.risk[self.samples.smaller[1]])

    def stability(self) -> np.ndarray:
        """The mean change in loss, factored so that nothing cancels."""
        total = np.zeros_like(self.risk)
        for share, rest in self.removals():
            changes = self.predictions - self.smaller.predictions[rest]
            changes *= self.errors + self.smaller.errors[rest]
            total += share[:, None] * self.population_mean(np.abs(changes, out=changes))
        return total

    def moment_bound(self) -> np.ndarray:
        """V̂. Both of its terms for a point i depend only on that point and on S∖i."""
        rest, m = self.smaller, self.samples.size
        terms = (rest.losses - rest.loo_risk[:, None]) ** 2
        for share, fewer in rest.removals():
            changes = rest.losses - rest.smaller.losses[fewer]
            changes *= changes
            changes *= (m - 1) * share[:, None, None]
            terms += changes
        return self.sample_mean(self.without(terms)) / m
