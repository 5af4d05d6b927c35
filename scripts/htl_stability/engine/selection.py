"""Choose λ by leave-one-out inside each sample, for HTL and for ridge without a source.

The baseline is what a user without a source would run: ridge on y with a free intercept, unclipped.
It needs no second factorisation. If P = I − H maps targets to residuals without an intercept, then
P − P11ᵀP/(1ᵀP1) does so with one.
"""

import numpy as np

from htl_stability.engine.fields import METHODS
from htl_stability.engine.fits import Fits
from htl_stability.engine.loops.losses import truncate
from htl_stability.populations.population import Population
from htl_stability.populations.risk import Loss, TrueRisk
from htl_stability.records import Record

TIE = 1e-9
"""Leave-one-out risks within this relative distance are tied, and the largest λ wins."""


def _chosen(loo: np.ndarray, noise: float = 0) -> np.ndarray:
    tied = loo <= loo.min(axis=1, keepdims=True) * (1 + TIE) + noise
    return loo.shape[1] - 1 - tied[:, ::-1].argmax(axis=1)


def _with_infinity(values: np.ndarray, last: float | np.ndarray) -> np.ndarray:
    """Append the candidate λ = ∞ to axis 1."""
    return np.concatenate([values, np.broadcast_to(last, values[:, :1].shape)], axis=1)


def _source_alone(fits: Fits) -> np.ndarray:
    return np.vecdot(fits.residuals, fits.residuals) / fits.m


class Selection:
    """For an ascending λ grid, observes METHOD_choice, _loo, _risk, _outside and _error.

    `choice` indexes the grid, with λ = ∞ last. `outside` is the risk on the rows not in the sample.
    `error` is the rate of wrong signs, and is there only if every target is ±1.
    """

    def __init__(self, population: Population, clip: float, replicates: float) -> None:
        self.population, self.replicates = population, replicates
        self.clips = {method: clip if method == "htl" else np.inf for method in METHODS}
        centre = population.weights @ population.y
        self.centred = population.y - centre
        self._noise = (1e-13 * np.abs(self.centred).max()) ** 2
        """What rounding leaves of the baseline's loss on a sample whose targets are all equal."""
        with_ones = np.column_stack([population.x, np.ones(len(population))])
        plain = TrueRisk(with_ones, self.centred, population.weights)
        self.risks = {"target": plain, "htl": population.risk, "htl_unclipped": population.risk}
        self.labels = bool(np.isin(population.y, (-1, 1)).all())

    def observe(self, fits: Fits) -> Record:
        rows = fits.samples.rows
        mass = self.population.weights[rows] * self._share(fits)
        record = {"mass": mass.sum(axis=1)}
        record["source_inside"] = np.vecdot(mass, self.population.residuals[rows] ** 2)
        record["source_loo"] = _source_alone(fits)
        sample = np.arange(len(rows))
        for method, clip in self.clips.items():
            loo, coef = self._plain(fits) if method == "target" else self._biased(fits, clip)
            choice = _chosen(loo, self._noise if method == "target" else 0)
            coef = coef[sample, choice]
            slopes, intercept = np.split(coef, [fits.x.shape[2]], axis=1)
            predictions = np.matvec(fits.x, slopes) / np.sqrt(fits.copies)
            predictions += intercept.sum(axis=1, keepdims=True)  # HTL has none
            errors = truncate(predictions, clip) - self.risks[method].target[rows]
            record[f"{method}_choice"], record[f"{method}_loo"] = choice, loo[sample, choice]
            record[f"{method}_coef"], record[f"{method}_inside"] = coef, np.vecdot(mass, errors**2)
        return record

    def finish(self, seen: Record) -> Record:
        rest = 1 - seen.pop("mass")
        rest[rest < 1e-9] = np.nan
        seen["source_outside"] = (self.population.source_risk - seen.pop("source_inside")) / rest
        for method, clip in self.clips.items():
            coef, risk = seen.pop(f"{method}_coef"), self.risks[method]
            seen[f"{method}_risk"] = total = risk(coef[:, None], np.array([clip]))[:, 0, 0]
            seen[f"{method}_outside"] = np.maximum(total - seen.pop(f"{method}_inside"), 0) / rest
            if self.labels:
                seen[f"{method}_error"] = risk.mean(coef, self._wrong_sign(risk, clip))
        return seen

    def _wrong_sign(self, risk: TrueRisk, clip: float) -> Loss:
        def loss(predictions: np.ndarray, where: slice) -> np.ndarray:
            y = self.population.y[where]
            predictions = truncate(predictions, clip) + (y - risk.target[where])
            if risk is self.risks["target"]:  # a balanced sample's intercept is 0 but for rounding
                predictions[np.abs(predictions) < 1e-12] = 0
            return sign_error(predictions, y)

        return loss

    @staticmethod
    def _share(fits: Fits) -> np.ndarray:
        """1 at one place for each distinct row of a sample, and 0 elsewhere."""
        rows, counts = fits.samples.rows, fits.samples.counts
        if counts is not None:
            return counts > 0
        order = rows.argsort(axis=1)
        first = np.diff(np.take_along_axis(rows, order, 1), prepend=-1) > 0
        share = np.empty_like(first)
        np.put_along_axis(share, order, first, 1)
        return share

    @staticmethod
    def _biased(fits: Fits, clip: float) -> tuple[np.ndarray, np.ndarray]:
        _, loo = fits.sample_risks(fits.training, fits.ridge.slack, clip)
        return _with_infinity(loo, _source_alone(fits)[:, None]), _with_infinity(fits.coef, 0)

    def _plain(self, fits: Fits) -> tuple[np.ndarray, np.ndarray]:
        ridge, ones = fits.ridge, fits.root
        y = self.centred[fits.samples.rows] * ones
        (fit_y, left_y), (fit_1, left_1) = ridge.solve(y), ridge.solve(ones)
        y, ones = y[:, None], ones[:, None]
        left_y, left_1 = _with_infinity(left_y, y), _with_infinity(left_1, ones)  # P = I at λ = ∞
        total = np.vecdot(left_1, ones)[..., None]
        intercept = np.vecdot(left_y, ones)[..., None] / total
        slack = _with_infinity(ridge.slack, 1) - left_1**2 / total
        _, loo = fits.sample_risks(left_y - intercept * left_1, slack, np.inf)
        coef = _with_infinity(ridge.coef(fit_y - intercept[:, :-1] * fit_1), 0)
        return loo, np.concatenate([coef, intercept], axis=-1)


def sign_error(predictions: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """1 for a wrong sign; a prediction of 0 counts half."""
    return (1 - np.sign(predictions) * labels) / 2
