"""Exact expectations on a tiny population, by enumerating its samples."""

import math

import numpy as np

from htl_stability.engine.audit import Audit
from htl_stability.engine.samples import Enumerated
from htl_stability.engine.simulation import Stability, observed
from htl_stability.estimates import means
from htl_stability.populations.population import Population
from htl_stability.records import Record


def exact_cells(
    population: Population,
    m: int,
    lambdas: np.ndarray,
    clips: np.ndarray,
    delta: float | None = None,
) -> Record:
    """A row for each (λ, C), with the columns that claims are tried on; tails too, given δ."""
    sampler = Enumerated(population, m)
    probabilities = sampler.probabilities
    observers = Stability(population, clips), Audit(population, clips, math.inf)
    record = means.derived(observed(sampler, lambdas, observers, range(len(probabilities))))
    columns = means.cell_keys(population, m, lambdas, clips)
    columns |= {"replicates": len(probabilities), "exact": True}
    columns |= means.averaged(record, means.MEASURED, probabilities)
    columns |= means.audit_summary(record, probabilities)
    if delta is not None:
        columns |= {
            name: v[..., 0] for name, v in means.tails(record, [delta], probabilities).items()
        }
    return means.flattened(columns)
