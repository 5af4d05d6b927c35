"""What is needed to check the inequalities that must hold on every single sample."""

from dataclasses import dataclass

import numpy as np

from htl_stability.arguments import ROUNDING
from htl_stability.engine.fields import AVERAGED, LARGEST
from htl_stability.engine.fits import Fits
from htl_stability.engine.loops.losses import divisor, fresh_errors, loss_change, truncate
from htl_stability.populations.population import Population
from htl_stability.records import Record

AUDITED = 256
"""The replicates of each sampled cell that are audited."""


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)


def _pair_mean(fits: Fits, values: np.ndarray) -> np.ndarray:
    return np.vecdot(values, fits.samples.pair_weights)


def _at_pairs(fits: Fits, values: np.ndarray, pairs: int) -> np.ndarray:
    return fits.pairs_first(values)[..., :pairs]


def swapped_coef(fits: Fits) -> tuple[np.ndarray, np.ndarray]:
    """The models (b, l, d) once pair 0's fresh point replaces its left-out one, and that point.

    Two Sherman–Morrison steps: to S∖i, then to S∖i with the fresh point.
    """
    ridge, samples = fits.ridge, fits.samples

    def inverse_times(x: np.ndarray) -> np.ndarray:
        coordinates, _ = ridge.solve(np.vecdot(fits.x, x))
        return (x - ridge.coef(coordinates)) / ridge.alphas

    place = 0 if samples.left is None else samples.left[:, 0]
    removed = samples.rows[np.arange(len(samples.rows)), place]
    old, new = fits.population.x[removed][:, None], fits.fresh_x[:, :1]
    pull_old, pull_new = inverse_times(old), inverse_times(new)
    at_rows = fits.training, ridge.slack, fits.copies[:, None]
    training, slack, copies = (_at_pairs(fits, values, 1) for values in at_rows)
    pull_old *= np.sqrt(copies) / divisor(slack, copies)
    without = fits.coef - pull_old * training
    pull_new += pull_old * fits.influence[..., :1]
    surprise = fits.fresh_residuals[:, :1] - np.vecdot(without, new)
    return without + pull_new * (surprise / (1 + np.vecdot(pull_new, new)))[..., None], removed


@dataclass(frozen=True)
class Audit:
    """Observes LARGEST and AVERAGED, each (replicates, lambdas, clips)."""

    population: Population
    clips: np.ndarray
    replicates: float = AUDITED

    def observe(self, fits: Fits) -> Record:
        coef, removed = swapped_coef(fits)
        by_clip = [self._fresh(fits, c) | self._swap(fits, c, coef, removed) for c in self.clips]
        record = {name: np.stack([r[name] for r in by_clip], axis=-1) for name in by_clip[0]}
        for name, values in self._unclipped(fits).items():
            record[name] = np.repeat(values[..., None], len(self.clips), axis=-1)
        return record | {"coef": fits.coef, "swapped": coef}

    def finish(self, seen: Record) -> Record:
        before, after = (self.population.risk(seen.pop(k), self.clips) for k in ("coef", "swapped"))
        seen["swap_defect"] = np.abs(after - before - seen.pop("swap_train"))
        return {name: seen[name] for name in (*LARGEST, *AVERAGED)}

    def _unclipped(self, fits: Fits) -> Record:
        ridge, (_, rows, features) = fits.ridge, fits.x.shape
        spectrum, copies = ridge.inverse.spectrum, fits.copies[:, None]
        least, most = spectrum.min(axis=1), spectrum.max(axis=1)
        spans = (rows >= features) & (least > rows * np.finfo(float).eps * most)
        alphas, squared_norm = ridge.alphas.T, np.vecdot(fits.coef, fits.coef)
        influence = fits.influence / np.sqrt(_at_pairs(fits, copies, fits.influence.shape[2]))
        left_out = fits.training * copies / divisor(ridge.slack, copies)
        return {
            "squared_norm": squared_norm,
            "norm": np.sqrt(squared_norm),
            "influence": np.abs(influence).max(axis=-1),
            # Lemma 2's matrix is αG⁻¹: its top eigenvalue, and 1 less its bottom one.
            "top_eigenvalue": alphas / ((least * spans)[:, None] + alphas),
            "eigenvalue_deficit": most[:, None] / (most[:, None] + alphas),
            "left_loss_ratio": _ratio(left_out**2, fits.training**2).max(axis=-1),
        }

    def _fresh(self, fits: Fits, clip: float) -> Record:
        error, step = fresh_errors(
            fits.predictions, fits.shifts, fits.fresh_residuals[:, None], clip
        )
        lemma3_side = step**2 + 2 * np.abs((error - step) * step)
        rounding = (1e-12 * self.population.residual_bound) ** 2
        loss_ratio = _ratio((error - step) ** 2, error**2 + rounding)
        kappa = 1 + 1 / fits.ridge.alphas
        return {
            "lemma3_side": _pair_mean(fits, lemma3_side),
            "lemma3_ratio": _ratio(loss_change(error, step), lemma3_side).max(axis=-1),
            "fresh_loss_ratio": loss_ratio.max(axis=-1),
            "beyond_kappa": _pair_mean(fits, loss_ratio > kappa**2 * (1 + ROUNDING)),
        }

    def _swap(self, fits: Fits, clip: float, coef: np.ndarray, removed: np.ndarray) -> Record:
        def loss(predictions: np.ndarray, residuals: np.ndarray) -> np.ndarray:
            return (truncate(predictions, clip) - residuals) ** 2

        before = loss(fits.predictions, fits.fresh_residuals[:, None])
        after = loss(coef @ fits.fresh_x.mT, fits.fresh_residuals[:, None])
        x, residuals = self.population.x[removed, None], self.population.residuals[removed, None]
        exchanged = (after[..., 0] - loss(np.vecdot(coef, x), residuals)) / fits.m
        swapped, kept = (
            fits.sample_risks(training, fits.ridge.slack, clip)[0]
            for training in (fits.residuals[:, None] - coef @ fits.x.mT, fits.training)
        )
        return {
            "swap_loss": np.abs(after - before).max(axis=-1),
            "swap_train": swapped + exchanged - kept,
        }
