"""The cells that `replicates: exact` gives for a tiny population, without running the workflow."""

import math

import numpy as np
from htl_stability.engine.audit import Audit
from htl_stability.engine.empirical import Averaged, left_out
from htl_stability.engine.samples import Enumerated
from htl_stability.engine.simulation import Stability, observed
from htl_stability.estimates.cells import cell_keys, measure_cells
from htl_stability.populations.population import Population
from htl_stability.populations.summary import Summary
from htl_stability.records import Record


class Empirical:
    """Observes V̂ alone."""

    replicates = math.inf

    def __init__(self, clips):
        self.clips = clips

    def observe(self, fits):
        return {"moment_empirical": left_out(fits, self.clips).moments.mT}

    def finish(self, seen):
        return seen


def exact_cells(
    population: Population,
    m: int,
    lambdas: np.ndarray,
    clips: np.ndarray,
    delta: float | None = None,
) -> Record:
    """A row for each (λ, C), with the columns that claims are tried on; tails too, given δ."""
    sampler = Enumerated(population, m)
    audit = Audit(population, clips, math.inf)
    observers = Stability(population, clips), audit, Empirical(clips), Averaged(clips)
    record = observed(sampler, lambdas, observers, range(len(sampler.probabilities)))
    record["probability"] = sampler.probabilities
    keys = cell_keys(Summary.of(population), m, lambdas, clips)
    cells = measure_cells(keys, [record], [] if delta is None else [delta]).cells
    for name in ("moment_empirical", "moment_averaged"):
        cells[name] = np.tensordot(sampler.probabilities, record[name], 1).ravel()
    return cells
