"""Simulate one population and m in both strata."""

from collections.abc import Sequence

import numpy as np

from htl_stability.engine.expansion import Expansion
from htl_stability.engine.samples import Drawn
from htl_stability.engine.simulation import Observer, Stability, observed, one_blas_thread
from htl_stability.engine.tilt import Tilted, Weighting
from htl_stability.estimates.ladder import Piece
from htl_stability.populations.population import Population
from htl_stability.records import Record


class Strata:
    """The plain replicates of a seed, which are those of `simulate`, and its tilted ones."""

    def __init__(
        self, population: Population, m: int, lambdas: np.ndarray, clips: np.ndarray, seed: int
    ) -> None:
        with one_blas_thread():
            expansion = Expansion(population, m, lambdas, clips)
            tilted = Tilted(expansion, seed)
        self._samplers = {"plain": Drawn(population, m, seed), "tilted": tilted}
        self._lambdas = lambdas
        self._observers: list[Observer] = [
            Stability(population, clips),
            Weighting(tilted, expansion, clips),
        ]

    def __call__(self, piece: Piece, others: Sequence[Observer] = (), threads: int = 1) -> Record:
        """A piece's replicates, with whatever other observers record of them."""
        sampler, replicates = self._samplers[piece.stratum], range(piece.start, piece.stop)
        return observed(sampler, self._lambdas, [*self._observers, *others], replicates, threads)
