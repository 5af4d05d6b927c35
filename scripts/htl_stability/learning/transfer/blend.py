"""Candidates weighted by their leave-one-out risks, and the nested risk of doing so.

The smallest leave-one-out risk among many candidates is too low. So each row is predicted with the
weights that the sample without it would have given, which takes leaving out two rows at a time.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from htl_stability.learning.leave_out import blocks, chosen
from htl_stability.learning.transfer.by_folds import ByFolds
from htl_stability.learning.transfer.by_groups import ByGroups
from htl_stability.learning.transfer.family import Family, Solver
from htl_stability.learning.transfer.sample import Rows, Sample

Weigh = Callable[[np.ndarray], np.ndarray]
"""From the candidates' risks to weights that sum to 1, along the last axis."""


def least_risk(sample: Sample) -> Weigh:
    """All the weight on the least risk. Of tied candidates the last wins: it has the largest λ."""
    noise = (1e-13 * np.abs(sample.y).max()) ** 2  # what rounding leaves of a loss that is 0
    return lambda risks: 1.0 * (np.arange(risks.shape[-1]) == chosen(risks, noise)[..., None])


class Blend:
    """A weighted sum of the candidates of some families, kept within `limits` if there are any."""

    def __init__(
        self,
        sample: Sample,
        families: Sequence[Family],
        weigh: Weigh,
        limits: tuple[float, float] | None = None,
    ) -> None:
        self.sample, self.families, self.weigh, self.limits = sample, families, weigh, limits
        solver = ByGroups if sample.is_small else ByFolds
        self.solvers: list[Solver] = [solver(family, sample) for family in families]
        if len(sample.group_weights) > 1:
            self.risks = np.concatenate([solver.risks().ravel() for solver in self.solvers])
        else:  # nothing can be left out, so nothing tells the candidates apart
            self.risks = np.ones(sum(np.prod(family.shape) for family in families))
        self.weights = weigh(self.risks)
        self.terms = [solver.term(weights) for solver, weights in self._each(self.weights)]

    def _each(self, weights: np.ndarray) -> list[tuple[Solver, np.ndarray]]:
        """Each solver with its own part of the weights."""
        parts, start = [], 0
        for solver, family in zip(self.solvers, self.families, strict=True):
            stop = start + family.shape[0] * family.shape[1]
            parts.append(
                (solver, weights[..., start:stop].reshape(*weights.shape[:-1], *family.shape))
            )
            start = stop
        return parts

    @property
    def slopes(self) -> np.ndarray:
        """The average β of each source."""
        return np.sum([term.slopes for term in self.terms], axis=0)

    def predict(self, rows: Rows) -> np.ndarray:
        values = np.zeros(len(rows))
        for block in blocks(len(rows), 64):
            for term in self.terms:
                values[block] += term.predict(rows[block])
        return values.clip(*self.limits) if self.limits else values

    @cached_property
    def _nested_weights(self) -> np.ndarray:
        """The weights that the sample gives without each fold."""
        risks = [solver.risks_without() for solver in self.solvers]
        return self.weigh(np.hstack([each.reshape(len(each), -1) for each in risks]))

    def _predictions(self, residuals: list[np.ndarray]) -> np.ndarray:
        values = self.sample.y - sum(residuals)
        return values.clip(*self.limits) if self.limits else values

    @cached_property
    def one_out(self) -> np.ndarray:
        """At each row, the prediction of the whole procedure without the row's fold, (m,)."""
        return self._predictions([s.one_out(w) for s, w in self._each(self._nested_weights)])

    def two_out(self) -> np.ndarray:
        """The same without each other fold too, (folds, m).

        The weights without two folds would take leaving out three. So each of the two is taken to
        shift them as it does when it is left out alone.
        """
        nested = self._nested_weights
        parts = zip(self._each(nested), self._each(nested - self.weights), strict=True)
        return self._predictions([solver.two_out(w, shifts) for (solver, w), (_, shifts) in parts])
