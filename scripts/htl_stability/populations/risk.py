"""The exact risk of many linear models over a whole population.

Models are multiplied in zero-padded tiles of one fixed size. BLAS then rounds a model's result the
same way however many models follow it, so adding replicates changes none of the earlier ones.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

TILE = 64
SLAB = 1024
"""Points taken at a time, so that a tile's predictions stay in the cache."""
BAND = 64
"""Columns of the triangular second moment taken at a time; the zeros below them are skipped."""
CANCELLATION = 1e-4
"""A quadratic form this far below its own terms has lost digits, and is summed point by point."""

Loss = Callable[[np.ndarray, slice], np.ndarray]
"""From the predictions (models, points) at a slice of the points to their losses; may overwrite."""


def _tiles(models: np.ndarray) -> np.ndarray:
    tiles = np.zeros((-(-len(models) // TILE), TILE, models.shape[1]), models.dtype)
    tiles.reshape(-1, models.shape[1])[: len(models)] = models
    return tiles


def _norms(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.vecdot(vectors, vectors))


def _predictions(models: np.ndarray, x: np.ndarray) -> Iterator[tuple[slice, slice, np.ndarray]]:
    if len(models) == 0:
        return
    tiles = _tiles(models)
    stride = max(1, SLAB // len(x))
    for first in range(0, len(x), SLAB):
        where = slice(first, first + SLAB)
        slab = x[where].T
        for tile in range(0, len(tiles), stride):
            which = slice(tile * TILE, min((tile + stride) * TILE, len(models)))
            predictions = (tiles[tile : tile + stride] @ slab).reshape(-1, slab.shape[1])
            yield which, where, predictions[: which.stop - which.start]


def _peaks(models: np.ndarray, x: np.ndarray) -> np.ndarray:
    peak = np.zeros(len(models))
    for which, _, predictions in _predictions(models, x):
        highest = np.maximum(predictions.max(axis=1), -predictions.min(axis=1))
        np.maximum(peak[which], highest, out=peak[which])
    return peak


class TrueRisk:
    """E (T_C(x·w) − target)² under the weights. Clipping assumes ‖x‖ ≤ 1."""

    def __init__(self, x: np.ndarray, target: np.ndarray, weights: np.ndarray) -> None:
        self.x, self.target, self.weights = x, target, weights

    def __call__(
        self, coef: np.ndarray, clips: np.ndarray, second_moments: np.ndarray | None = None
    ) -> np.ndarray:
        """The risks (b, l, clips) of the models coef (b, l, d), given E (x·w)² if it is known."""
        models = coef.reshape(-1, coef.shape[-1])
        risks = np.repeat(self._unclipped(models, second_moments)[:, None], len(clips), axis=1)
        if clips.min() < np.inf:
            reach = self.reach(coef, clips.min()).ravel()
            for column, clip in enumerate(clips):
                clipped = np.flatnonzero(reach > clip)
                risks[clipped, column] = self.mean(models[clipped], self._square_loss(clip))
        return risks.reshape(*coef.shape[:-1], len(clips))

    def mean(self, models: np.ndarray, loss: Loss) -> np.ndarray:
        """The mean of any loss for the models (n, d), summed point by point."""
        total = np.zeros(len(models))
        for which, where, predictions in _predictions(models, self.x):
            total[which] += np.vecdot(loss(predictions, where), self.weights[where])
        return total

    @cached_property
    def _target_moments(self) -> tuple[np.ndarray, float]:
        """E x·target and E target²."""
        weighted = self.weights * self.target
        return weighted @ self.x, weighted @ self.target

    @cached_property
    def _folded_second_moment(self) -> np.ndarray:
        """E xxᵀ, folded onto its upper triangle."""
        rooted = self.x * np.sqrt(self.weights)[:, None]
        second = rooted.T @ rooted
        return np.triu(second) + np.triu(second, 1)

    @cached_property
    def mapped_rows(self) -> np.ndarray:
        """Each row times E xxᵀ."""
        if 2 * len(self.x) <= self.x.shape[1]:
            return self.x @ self.x.T * self.weights @ self.x
        folded = self._folded_second_moment
        return self.x @ ((folded + folded.T) / 2)

    def _second_moments(self, models: np.ndarray) -> np.ndarray:
        if 2 * len(self.x) <= self.x.shape[1]:
            return self.mean(models, lambda predictions, _: predictions**2)
        tiles, total = _tiles(models), np.zeros(len(models))
        for first in range(0, models.shape[1], BAND):
            band, above = slice(first, first + BAND), slice(first + BAND)
            mapped = tiles[..., above] @ self._folded_second_moment[above, band]
            total += np.vecdot(mapped, tiles[..., band]).ravel()[: len(models)]
        return total

    def _unclipped(self, models: np.ndarray, known: np.ndarray | None) -> np.ndarray:
        cross, constant = self._target_moments
        squares = constant + (self._second_moments(models) if known is None else known.ravel())
        risks = squares - 2 * np.vecdot(models, cross)
        doubtful = np.flatnonzero(risks < CANCELLATION * squares)
        risks[doubtful] = self.mean(models[doubtful], self._square_loss(np.inf))
        return risks

    def reach(self, coef: np.ndarray, clip: float, *, rough: bool = False) -> np.ndarray:
        """An upper bound on max |x·w| for each model, made tight only where ‖w‖ exceeds the clip.

        A sample's models are nearly parallel, so one pass over the points with the longest, v,
        bounds them all: |x·w| ≤ |c|·max |x·v| + ‖w − cv‖ for any c. A `rough` pass takes half
        the time in single precision, and allows for its rounding.
        """
        reach = _norms(coef)
        long = np.flatnonzero(reach.max(axis=1) > clip)
        longest = coef[long, reach[long].argmax(axis=1)]
        peak = self._rough_peaks(longest) if rough else _peaks(longest, self.x)
        models, longest = coef[long], longest[:, None]
        scale = np.vecdot(models, longest) / np.vecdot(longest, longest)
        models -= scale[..., None] * longest
        reach[long] = np.minimum(reach[long], np.abs(scale) * peak[:, None] + _norms(models))
        return reach

    @cached_property
    def _single(self) -> np.ndarray:
        return self.x.astype(np.float32)

    def _rough_peaks(self, models: np.ndarray) -> np.ndarray:
        if len(models) == 0:
            return np.zeros(0)
        norms, error = _norms(models), (models.shape[1] + 2) * float(np.finfo(np.float32).eps)
        directions = (models / norms[:, None]).astype(np.float32)
        return (_peaks(directions, self._single) + error) * norms

    def _square_loss(self, clip: float) -> Loss:
        def loss(predictions: np.ndarray, where: slice) -> np.ndarray:
            if clip < np.inf:
                np.clip(predictions, -clip, clip, out=predictions)
            predictions -= self.target[where]
            return np.square(predictions, out=predictions)

        return loss
