"""Repeat Algorithm 1 over many samples, and record what the theory speaks of."""

import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from htl_stability.arguments import grid, positive, whole
from htl_stability.engine.fits import GRAM_POINTS, Fits
from htl_stability.engine.loops.dual import wide_risks
from htl_stability.engine.samples import Drawn, Enumerated
from htl_stability.errors import InputError
from htl_stability.populations.population import Population
from htl_stability.records import Record, filled, joined

BATCH_NUMBERS = 2**17
"""The size of a batch's largest array, chosen to keep a batch near the cache."""


class Observer(Protocol):
    """Something to record about the first `replicates` samples."""

    @property
    def replicates(self) -> float: ...

    def observe(self, fits: Fits) -> Record:
        """Work on one batch of samples."""

    def finish(self, seen: Record) -> Record:
        """Work on the whole population, which is faster for several batches together."""


@dataclass(frozen=True)
class Trials:
    """Each array is (replicates, lambdas, clips)."""

    risk: np.ndarray
    """The true risk R, exact over the population."""
    train_risk: np.ndarray
    loo_risk: np.ndarray
    shift: np.ndarray
    """An unbiased estimate of E ε², the squared change in x·w at a fresh x, before clipping."""
    gamma: np.ndarray
    """An unbiased estimate of the hypothesis stability."""


@dataclass(frozen=True)
class Stability:
    """Observes the fields of `Trials`."""

    population: Population
    clips: np.ndarray
    replicates: float = math.inf

    def observe(self, fits: Fits) -> Record:
        values = np.empty((4, *fits.coef.shape[:2], len(self.clips)))
        for column, clip in enumerate(self.clips):
            values[:2, ..., column] = fits.sample_risks(fits.training, fits.ridge.slack, clip)
            values[2:, ..., column] = fits.stability(clip)
        names = ("train_risk", "loo_risk", "shift", "gamma")
        record = dict(zip(names, values, strict=True), coef=fits.coef)
        if (duals := fits.duals()) is None:
            return record
        record["second_moments"] = fits.second_moments(duals)
        if self.clips.min() < math.inf and len(self.population) <= GRAM_POINTS:
            record |= {"rows": fits.samples.rows, "duals": duals}
        return record

    def finish(self, seen: Record) -> Record:
        coef, known = seen.pop("coef"), seen.pop("second_moments", None)
        if known is not None and "duals" in seen:
            combined = seen.pop("rows"), seen.pop("duals")
            return {"risk": wide_risks(self.population, coef, self.clips, known, *combined)} | seen
        return {"risk": self.population.risk(coef, self.clips, known)} | seen


def observed(
    sampler: Drawn | Enumerated,
    lambdas: np.ndarray,
    observers: Sequence[Observer],
    replicates: range,
    threads: int = 1,
) -> Record:
    """What the observers record for a range of replicates.

    Work is cut at fixed replicate numbers, so neither the range nor the threads change a bit.
    """
    population = sampler.population
    features = population.x.shape[1]
    largest = max(sampler.length, sampler.pairs, len(lambdas)) * max(features, len(lambdas))
    doublings = min(max(int(math.log2(BATCH_NUMBERS / largest)), 0), 10)
    batch = 1 if sampler.one_at_a_time else 2**doublings
    large = sampler.one_at_a_time or len(lambdas) * features > 2**15
    chunk = max(batch, 16 if large else 128)

    def work(first: int) -> Record:
        last = min(first + chunk, replicates.stop)
        seen: list[list[Record]] = [[] for _ in observers]
        for start in range(first, last, batch):
            fits = Fits(population, sampler(start, min(start + batch, last)), sampler.m, lambdas)
            for observer, records in zip(observers, seen, strict=True):
                if start < observer.replicates:
                    records.append(observer.observe(fits))
        wanted: Record = {}
        for observer, records in zip(observers, seen, strict=True):
            span = slice(
                max(replicates.start - first, 0), int(min(observer.replicates, last)) - first
            )
            if span.start < span.stop:
                wanted |= {k: v[span] for k, v in observer.finish(joined(records)).items()}
        return wanted

    firsts = range(replicates.start - replicates.start % chunk, replicates.stop, chunk)
    with one_blas_thread():
        if threads == 1:
            return filled(map(work, firsts), len(replicates))
        from joblib import Parallel, delayed  # a tenth of a second that one thread need not pay

        results: Iterator[Record] = Parallel(threads, backend="threading", return_as="generator")(
            delayed(work)(first) for first in firsts
        )
        return filled(results, len(replicates))


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS threads would fight joblib's, and their number changes the last bits of a result."""
    return _blas().limit(limits=1, user_api="blas")


@cache
def _blas() -> ThreadpoolController:
    # Freeing one large block stops glibc from returning each batch's arrays to the system.
    np.empty(30 * 2**20, dtype=np.uint8)
    return ThreadpoolController()


def simulate(
    population: Population,
    *,
    m: int,
    lambdas: ArrayLike,
    clips: ArrayLike = (math.inf,),
    replicates: int = 1000,
    seed: int = 0,
    threads: int = 1,
) -> Trials:
    """Train on `replicates` samples of m points, drawn with replacement, at every λ and clip.

    Replicate n is the same sample whatever the grids, the number of replicates and the threads.
    """
    if not isinstance(population, Population):
        raise InputError(f"population must be a Population, not {type(population).__name__}")
    sampler = Drawn(population, whole("m", m, 2), whole("seed", seed, 0))
    clips = grid("clips", positive("clips", clips, zero=True, infinite=True))
    return Trials(
        **observed(
            sampler,
            grid("lambdas", positive("lambdas", lambdas)),
            [Stability(population, clips)],
            range(whole("replicates", replicates, 1)),
            whole("threads", threads, 1),
        )
    )
