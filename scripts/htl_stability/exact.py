"""Exact expectations on a tiny population, by enumerating its samples."""

import math

import numpy as np

from htl_stability import estimates
from htl_stability.audit import Audit
from htl_stability.population import Population
from htl_stability.records import Record
from htl_stability.samples import Enumerated
from htl_stability.simulation import Stability, observed


def exact_cells(
    population: Population,
    m: int,
    lambdas: np.ndarray,
    clips: np.ndarray,
    delta: float | None = None,
) -> Record:
    """A row for each (λ, C), with the columns that claims are tried on; tails too, given δ."""
    sampler = Enumerated(population, m)
    odds = sampler.probabilities
    observers = Stability(population, clips), Audit(population, clips, math.inf)
    record = estimates.derived(observed(sampler, lambdas, observers, range(len(odds))))
    columns = estimates.cell_keys(population, m, lambdas, clips)
    columns |= {"replicates": len(odds), "exact": True}
    columns |= estimates.averaged(record, estimates.MEASURED, odds)
    columns |= estimates.audit_summary(record, odds)
    if delta is not None:
        columns |= {name: v[..., 0] for name, v in estimates.tails(record, [delta], odds).items()}
    return estimates.flattened(columns)
