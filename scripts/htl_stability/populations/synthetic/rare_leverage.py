"""One feature and r = 1: x = √λ, except x = 1 with probability λ/4."""

from dataclasses import dataclass

from htl_stability.populations.synthetic import Points


@dataclass(frozen=True)
class RareLeverage:
    description = "Synthetic: a rare point of high leverage."
    shape = 2, 1
    lam: float

    def build(self) -> Points:
        import numpy as np

        x, rare = np.array([[np.sqrt(self.lam)], [1.0]]), self.lam / 4
        return Points(x, np.ones(2), np.zeros(2), np.array([1 - rare, rare]))
