"""The intervals that each sample gives for its own risk, beside that risk.

Ours is `fit`'s. Wald's is the usual R^loo ± z·sd(ℓ)/√m, taken at the picked λ as if it were fixed.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from htl_stability.engine.empirical import left_out
from htl_stability.engine.fits import Fits
from htl_stability.learning.intervals import risk_interval
from htl_stability.learning.leave_out import chosen
from htl_stability.populations.population import Population
from htl_stability.records import Record


@dataclass(frozen=True)
class Intervals:
    """Observes `risk`, `loo_risk`, `moment_empirical`, and the ends `low`, `high`, `wald_low` and
    `wald_high`, each (replicates, lambdas, clips).

    With the prefix `picked_` they are (replicates, 1, clips), for the λ that leave-one-out picks
    from an ascending grid. `picked_loo_risk` is nested.
    """

    population: Population
    clips: np.ndarray
    level: float
    replicates: float = math.inf

    def observe(self, fits: Fits) -> Record:
        sums = left_out(fits, self.clips)
        record = {"coef": fits.coef, "choice": chosen(sums.risks)[:, None]}
        for prefix, estimate in (("", sums.fixed()), ("picked_", sums.picked())):
            values = estimate.risk, estimate.moment, *risk_interval(*estimate, self.level)
            names = "loo_risk", "moment_empirical", "low", "high"
            for name, value in zip(names, values, strict=True):
                record[prefix + name] = np.atleast_3d(value).mT
        squares = np.vecdot((sums.losses - sums.risks[..., None]) ** 2, sums.counts)
        half = NormalDist().inv_cdf((1 + self.level) / 2) * np.sqrt(squares / fits.m / (fits.m - 1))
        return record | {"wald_low": (sums.risks - half).mT, "wald_high": (sums.risks + half).mT}

    def finish(self, seen: Record) -> Record:
        seen["risk"], choice = (
            self.population.risk(seen.pop("coef"), self.clips),
            seen.pop("choice"),
        )
        for name in ("risk", "wald_low", "wald_high"):
            seen[f"picked_{name}"] = np.take_along_axis(seen[name], choice, axis=1)
        return seen
