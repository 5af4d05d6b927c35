"""Points on the unit sphere, where the source is wrong by ±1 with a given probability."""

from dataclasses import dataclass
from typing import Annotated

from htl_stability.populations.synthetic import Between, Dimension, Points, Rows, Seed, unit_vectors


@dataclass(frozen=True)
class RareErrors:
    description = "Synthetic: a source that is wrong rarely, but by ±1."
    directions: Rows = 20
    dimension: Dimension = 3
    probability: Annotated[float, Between(0, 1)] = 0.01
    seed: Seed = 0

    @property
    def shape(self) -> tuple[int, int]:
        residuals = (self.probability < 1) + 2 * (self.probability > 0)
        return residuals * self.directions, self.dimension

    def build(self) -> Points:
        import numpy as np

        x = unit_vectors(np.random.default_rng(self.seed), self.directions, self.dimension)
        y, p = np.tile([0.0, 1.0, -1.0], self.directions), self.probability
        return Points(
            x.repeat(3, axis=0), y, 0 * y, np.tile([1 - p, p / 2, p / 2], self.directions)
        )
