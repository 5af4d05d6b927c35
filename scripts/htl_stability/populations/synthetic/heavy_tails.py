"""The features, target and source of `linear`, with noise whose size is lognormal."""

from dataclasses import dataclass, replace
from typing import Annotated

from htl_stability.populations.synthetic import Between, Points
from htl_stability.populations.synthetic.linear import Linear


@dataclass(frozen=True)
class HeavyTails(Linear):
    """The noise is ±exp(`tail`·z) for a standard normal z, scaled to root mean square `noise`."""

    description = "Synthetic: a linear target with heavy-tailed noise."
    tail: Annotated[float, Between(0, 10)] = 1.0

    def build(self) -> Points:
        import numpy as np

        clean = Linear.build(replace(self, noise=0))
        rng = np.random.default_rng([self.seed, 1])
        errors = rng.choice([-1, 1], self.points) * rng.lognormal(0, self.tail, self.points)
        return clean._replace(y=clean.y + self.noise * errors / np.sqrt(np.mean(errors**2)))
