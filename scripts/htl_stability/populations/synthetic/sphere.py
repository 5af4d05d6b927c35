"""Points on the unit sphere, each once with r = 1 and once with r = −1."""

from dataclasses import dataclass

from htl_stability.populations.synthetic import Dimension, Points, Rows, Seed, unit_vectors


@dataclass(frozen=True)
class Sphere:
    description = "Synthetic: pure noise on the unit sphere."
    directions: Rows = 500
    dimension: Dimension = "1/lambda"  # type: ignore[assignment]
    seed: Seed = 0

    @property
    def shape(self) -> tuple[int, int]:
        return 2 * self.directions, self.dimension

    def build(self) -> Points:
        import numpy as np

        x = unit_vectors(np.random.default_rng(self.seed), self.directions, self.dimension)
        y = np.tile([1.0, -1.0], self.directions)
        return Points(x.repeat(2, axis=0), y, 0 * y)
