"""Simulate one block of replicates for one population and m, over the whole λ and clip grid."""

import itertools
import math

import numpy as np

from htl_stability.cache.arrays import array_members
from htl_stability.cache.populations import read_population, read_summary
from htl_stability.cache.storage import Members, json_member
from htl_stability.engine.audit import AUDITED, Audit
from htl_stability.engine.samples import Drawn, Enumerated
from htl_stability.engine.simulation import Stability, observed
from htl_stability.plan.params.simulate import Params

PIECE = 4096
"""Replicates are computed and written this many at a time, so memory does not grow with a block."""


def run(p: Params, threads: int) -> Members:
    s, population = p.sampling, read_population(p.sampling.population)
    clips = np.array(read_summary(s.population).clips(s.clips))
    sampler = Enumerated(population, s.m) if s.exact else Drawn(population, s.m, s.seed)
    audit = Audit(population, clips, math.inf if s.exact else AUDITED)
    observers = Stability(population, clips), audit
    edges = [p.first, *range((p.first // PIECE + 1) * PIECE, p.last, PIECE), p.last]
    pieces = list(itertools.pairwise(edges))
    yield json_member("pieces", pieces)
    for start, stop in pieces:
        record = observed(sampler, np.array(s.lambdas), observers, range(start, stop), threads)
        if isinstance(sampler, Enumerated):
            record["probability"] = sampler.probabilities[start:stop]
        yield from array_members(str(start), record)
