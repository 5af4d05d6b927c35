"""The few numbers about a population that the tables and the bounds need."""

from dataclasses import dataclass

from htl_stability.populations.population import Population


@dataclass(frozen=True)
class Summary:
    """Its fields are JSON values, so that later stages need not load the population."""

    points: int
    dimension: int
    source_risk: float
    residual_bound: float

    @classmethod
    def of(cls, population: Population) -> "Summary":
        points, dimension = population.x.shape
        return cls(points, dimension, population.source_risk, population.residual_bound)

    def clips(self, rules: list[str | float]) -> list[float]:
        """The values of C that the config's `clip` stands for."""
        named: dict[object, float] = {"auto": self.residual_bound, "none": float("inf")}
        return [named[rule] if rule in named else float(rule) for rule in rules]
