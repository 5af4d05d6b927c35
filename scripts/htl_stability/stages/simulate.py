"""Simulate one block of replicates for one population and m, over the whole λ and clip grid."""

import math
from collections.abc import Callable

import numpy as np

from htl_stability.cache.populations import read_population, read_summary
from htl_stability.cache.replicates import piece_member
from htl_stability.cache.storage import Members
from htl_stability.engine.audit import Audit
from htl_stability.engine.samples import Enumerated
from htl_stability.engine.simulation import Stability, observed
from htl_stability.estimates import ladder
from htl_stability.estimates.strata import Strata
from htl_stability.plan.params.simulate import Params, Sampling
from htl_stability.populations.population import Population
from htl_stability.records import Record


def simulator(s: Sampling, population: Population, threads: int) -> Callable[..., Record]:
    """The function from a `Piece` to its replicates. An enumeration's count as plain."""
    lambdas, clips = np.array(s.lambdas), np.array(read_summary(s.population).clips(s.clips))
    if not s.exact:
        strata = Strata(population, s.m, lambdas, clips, s.seed)
        others = {"plain": [Audit(population, clips)], "tilted": []}
        return lambda piece: strata(piece, others[piece.stratum], threads)

    sampler = Enumerated(population, s.m)
    observers = Stability(population, clips), Audit(population, clips, math.inf)

    def enumerated(piece: ladder.Piece) -> Record:
        record = observed(sampler, lambdas, observers, range(piece.start, piece.stop), threads)
        return record | {"probability": sampler.probabilities[piece.start : piece.stop]}

    return enumerated


def run(p: Params, threads: int) -> Members:
    simulated = simulator(p.sampling, read_population(p.sampling.population), threads)
    for span in zip(ladder.Step._fields, ladder.fixed(p.first), ladder.fixed(p.last), strict=True):
        for piece in ladder.between(*span):
            yield piece_member(p.cell, piece, simulated(piece))
