"""Simulate one block of replicates for one population and m, over the whole λ and clip grid."""

import itertools
import math

import numpy as np

from htl_stability.cache.arrays import array_members, read_arrays
from htl_stability.cache.job import Job
from htl_stability.cache.storage import Members, json_member
from htl_stability.engine.audit import AUDITED, Audit
from htl_stability.engine.samples import Drawn, Enumerated
from htl_stability.engine.selection import Selection, sign_error
from htl_stability.engine.simulation import Observer, Stability, observed
from htl_stability.populations.population import Population

PIECE = 4096
"""Replicates are computed and written this many at a time, so memory does not grow with a block."""


def run(job: Job) -> Members:
    s, bundle = job.settings, job.input("population")
    population = Population(**read_arrays(bundle, "x"), **read_arrays(bundle, "columns"))
    named = {"auto": population.residual_bound, "none": math.inf}
    clips, exact = np.array([named.get(clip, clip) for clip in s["clips"]]), s["seed"] is None
    sampler = Enumerated(population, s["m"]) if exact else Drawn(population, s["m"], s["seed"])
    observers: list[Observer] = [
        Stability(population, clips),
        Audit(population, clips, math.inf if exact else AUDITED),
    ]
    if s["start"] < s["selecting"]:
        observers.append(Selection(population, clips[0], s["selecting"]))

    edges = [s["start"], *range((s["start"] // PIECE + 1) * PIECE, s["stop"], PIECE), s["stop"]]
    pieces = list(itertools.pairwise(edges))
    wrong = float(population.weights @ sign_error(population.source, population.y))
    about = {
        "pieces": pieces,
        "clips": clips.tolist(),
        "source_risk": population.source_risk,
        "residual_bound": population.residual_bound,
        "source_error_rate": wrong,
    }
    yield json_member("about", about)
    for start, stop in pieces:
        record = observed(
            sampler, np.array(s["lambdas"]), observers, range(start, stop), job.threads
        )
        if isinstance(sampler, Enumerated):
            record["probability"] = sampler.probabilities[start:stop]
        yield from array_members(str(start), record)
