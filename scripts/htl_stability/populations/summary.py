"""The few numbers about a population that the tables and the bounds need."""

from dataclasses import dataclass

import numpy as np

from htl_stability.populations.population import Population
from htl_stability.theory.setting import population_columns


def _spectrum(population: Population) -> np.ndarray:
    """From the smaller of the two Gram matrices. What is only rounding becomes 0."""
    rooted = population.x * np.sqrt(population.weights)[:, None]
    points, dimension = rooted.shape
    values = np.linalg.eigvalsh(rooted.T @ rooted if dimension <= points else rooted @ rooted.T)
    values[values <= len(values) * np.finfo(float).eps * values[-1]] = 0
    return np.pad(values, (dimension - len(values), 0))


@dataclass(frozen=True)
class Summary:
    """Its fields are JSON values, so that later stages need not load the population."""

    points: int
    dimension: int
    source_risk: float
    residual_bound: float
    fourth_moment: float
    """E r⁴."""
    spectrum: list[float]
    """The eigenvalues of Σ = E xxᵀ, ascending."""

    @classmethod
    def of(cls, population: Population) -> "Summary":
        points, dimension = population.x.shape
        fourth_moment = float(population.weights @ population.residuals**4)
        sizes = population.source_risk, population.residual_bound, fourth_moment
        return cls(points, dimension, *sizes, _spectrum(population).tolist())

    def columns(self, lambdas: np.ndarray) -> dict[str, object]:
        """What a table of cells says of the population, ready to broadcast against these λ."""
        return {
            "points": self.points,
            "source_risk": self.source_risk,
            "residual_bound": self.residual_bound,
            **population_columns(np.array(self.spectrum), self.fourth_moment, lambdas),
        }

    def clips(self, rules: list[str | float]) -> list[float]:
        """The values of C that the config's `clip` stands for."""
        named: dict[object, float] = {"auto": self.residual_bound, "none": float("inf")}
        return [named[rule] if rule in named else float(rule) for rule in rules]
