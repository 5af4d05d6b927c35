"""The four points that attain the order of β: √λ·e₁, (−e₁ ± e₂)/√2 and e₂, all with r = 1."""

from dataclasses import dataclass

from htl_stability.populations.synthetic import Points


@dataclass(frozen=True)
class Lever:
    description = "Synthetic: the worst case for β."
    shape = 4, 2
    lam: float

    def build(self) -> Points:
        import numpy as np

        half = np.sqrt(0.5)
        x = np.array([[np.sqrt(self.lam), 0], [-half, half], [-half, -half], [0, 1]])
        return Points(x, np.ones(4), np.zeros(4))
