"""The estimates of a cell from its two strata. docs/estimates.md explains them.

Each is a weighted mean, divided by the mean weight. Some can subtract a control variate of mean 0.
Its coefficient is 1 or 0, whichever gives the smaller error: a fitted one
would hide the rare events that a run has not seen.
"""

from dataclasses import dataclass

import numpy as np

from htl_stability.estimates.means import MEASURED, derived
from htl_stability.estimates.tally import GROUPS, Tally, by_group, stratified
from htl_stability.records import Record
from htl_stability.theory.names import QUANTITIES

OF_SAMPLES = ("moment", "loo_risk", "train_risk", "defect", "risk")
"""All but the last have a control variate."""
OF_PAIRS = ("gamma", "shift")
POSITIVE = tuple(name for name in MEASURED if name != "defect")
"""Those for which a relative error has a meaning."""
UNSEEN = 2
"""Errors allow for this many more replicates like the most extreme one seen."""
CARRIED = 0.1
"""An estimate is unresolved if one replicate moves it by more than this share."""
ROUNDING = 1e-13
"""Of a difference of two risks, relative to their size."""


@dataclass(frozen=True)
class Sums:
    """What is kept of some replicates of one stratum."""

    samples: Tally
    """OF_SAMPLES, and then the same less their control variates."""
    pairs: Tally
    plain: Tally
    """MEASURED, without weights. Only the plain stratum's is of use."""
    groups: np.ndarray
    """(GROUPS, 6, l, c): weighted sums of V, V less its control and γ; then of 1, twice; counts."""

    @classmethod
    def of(cls, record: Record, first: int) -> "Sums":
        """From what `Stability` and `Weighting` observed of the replicates from `first` on."""
        r = derived(record)
        controls = r["control"], -r["gap"], r["luck"], -r["luck"]
        less = [r[name] - control for name, control in zip(OF_SAMPLES, controls, strict=False)]
        samples = np.stack([r[name] for name in OF_SAMPLES] + less, axis=1)
        samples *= r["weight"][:, None, None, None]
        pairs = np.stack([r[f"weighted_{name}"] for name in OF_PAIRS], axis=1)
        plain, ones = np.stack([r[name] for name in MEASURED], axis=1), np.ones(len(pairs))
        grouped = [samples[:, 0], samples[:, len(OF_SAMPLES)], pairs[:, 0]]
        grouped += [w[:, None, None] for w in (r["weight"], r["pair_weight"], ones)]
        return cls(
            Tally.of(samples, r["weight"]),
            Tally.of(pairs, r["pair_weight"]),
            Tally.of(plain, ones),
            np.stack(np.broadcast_arrays(*(by_group(values, first) for values in grouped)), axis=1),
        )

    @property
    def count(self) -> int:
        return int(self.plain.count.max())

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*(mine + getattr(other, name) for name, mine in vars(self).items()))


def _candidates(*strata: Tally) -> np.ndarray:
    """For each weighted mean: itself, its error and one replicate's largest part in it."""
    mean, variance, peak = stratified(strata)
    return np.stack([mean, np.sqrt(variance + UNSEEN * peak**2), peak], axis=1)


class Estimates:
    """`columns` holds the counts, and NAME with _se, _unresolved, _plain and _plain_se, (l, c)."""

    def __init__(self, plain: Sums, tilted: Sums) -> None:
        self._strata = plain, tilted
        bare, less = np.split(_candidates(plain.samples, tilted.samples), [len(OF_SAMPLES)])
        helps = (less[:, 1] < bare[:-1, 1]) & (less[:, 0] > 2 * less[:, 1])
        helps[3] = helps[2]  # so that the defect stays the risk less the training risk
        self._controlled = helps[0]
        best = [*np.where(helps[:, None], less, bare[:-1]), bare[-1]]
        best += list(_candidates(plain.pairs, tilted.pairs))

        self._noise = ROUNDING * bare[-1, 0]
        self.columns: Record = {
            "replicates": np.array(plain.count),
            "tilted_replicates": np.array(tilted.count),
        }
        found = dict(zip(OF_SAMPLES + OF_PAIRS, best, strict=True))
        for name in MEASURED:
            mean, se, peak = found[name]
            self.columns |= {name: mean, f"{name}_se": se}
            if name in POSITIVE:
                self.columns[f"{name}_unresolved"] = self._beyond(name, peak, CARRIED)
        means, variances, _ = stratified([plain.plain])
        for name, mean, variance in zip(MEASURED, means, variances, strict=True):
            self.columns |= {f"{name}_plain": mean, f"{name}_plain_se": np.sqrt(variance)}

    def _beyond(self, name: str, error: np.ndarray, share: float) -> np.ndarray:
        """Where an error exceeds both a share of the estimate and what rounding explains."""
        noise = self._noise**2 if name == "moment" else 0 if name == "shift" else self._noise
        return error > share * self.columns[name] + noise

    def short_of(self, precision: float, names: tuple[str, ...] = QUANTITIES) -> np.ndarray:
        """Where V or γ is unresolved, or has a larger relative error than this, (l, c)."""
        c = self.columns
        wide = [self._beyond(name, c[f"{name}_se"], precision) for name in names]
        return np.any(wide + [c[f"{name}_unresolved"] for name in names], axis=0)

    def jackknife(self) -> Record:
        """V and γ with each group left out in turn, (l, c, groups), spread as their errors say."""
        used = min(GROUPS, self._strata[0].count)
        rests = [s.groups.sum(axis=0) - s.groups[:used] for s in self._strata]
        means = np.sum([rest / rest[:, -1:] for rest in rests], axis=0)
        bare, less, gamma, mass, pair_mass, _ = np.moveaxis(means, 1, 0)
        moment = np.where(self._controlled, less, bare) / mass
        result = {}
        for name, values in (("moment", moment), ("gamma", gamma / pair_mass)):
            spread = np.sqrt((used - 1) * values.var(axis=0))
            scale = self.columns[f"{name}_se"] / np.where(spread > 0, spread, np.inf)
            spaced = self.columns[name] + scale * (values - values.mean(axis=0))
            result[name] = np.moveaxis(spaced, 0, -1)
        return result
