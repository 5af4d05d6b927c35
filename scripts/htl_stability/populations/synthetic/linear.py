"""Gaussian features with variances j^−spectrum, a linear target and a linear source."""

from dataclasses import dataclass
from typing import Annotated

from htl_stability.populations.synthetic import Between, Dimension, Points, Rows, Seed, unit_vectors


@dataclass(frozen=True)
class Linear:
    """The root mean square of the signal is 1, of the uniform noise `noise`, and so on."""

    description = "Synthetic: a linear target with noise."
    points: Rows = 2000
    dimension: Dimension = 10
    spectrum: Annotated[float, Between(0, 20)] = 1.0
    noise: Annotated[float, Between(0, 1e6)] = 0.5
    source_error: Annotated[float, Between(0, 1e6)] = 0.5
    seed: Seed = 0

    @property
    def shape(self) -> tuple[int, int]:
        return self.points, self.dimension

    def build(self) -> Points:
        import numpy as np

        rng = np.random.default_rng(self.seed)
        deviations = np.arange(1, self.dimension + 1) ** (-self.spectrum / 2)
        x = rng.standard_normal(self.shape) * deviations
        x /= np.linalg.norm(x, axis=1).max()
        both = unit_vectors(rng, 2, self.dimension) @ x.T
        signal, error = (values / np.sqrt(np.mean(values**2)) for values in both)
        y = signal + self.noise * np.sqrt(3) * rng.uniform(-1, 1, self.points)
        return Points(x, y, signal + self.source_error * error)
