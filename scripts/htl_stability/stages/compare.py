"""Compare the learning methods on the samples of one experiment."""

import numpy as np

from htl_stability.cache.populations import read_population, read_summary
from htl_stability.cache.storage import Members, json_member
from htl_stability.engine.samples import Drawn, Enumerated
from htl_stability.engine.selection import Selection, sign_error
from htl_stability.engine.simulation import Stability, observed
from htl_stability.estimates.transfer import transfer_row
from htl_stability.plan.params.compare import Comparison, Params


def _row(comparison: Comparison, threads: int) -> dict[str, object]:
    s, count = comparison.sampling, comparison.replicates
    population = read_population(s.population)
    clips = np.array(read_summary(s.population).clips(s.clips))
    sampler = Enumerated(population, s.m) if s.exact else Drawn(population, s.m, s.seed)
    observers = Stability(population, clips), Selection(population, clips[0], count)
    record = observed(sampler, np.array(s.lambdas), observers, range(count), threads)
    probabilities = sampler.probabilities if isinstance(sampler, Enumerated) else None
    wrong = float(population.weights @ sign_error(population.source, population.y))
    row = transfer_row(record, probabilities, s.lambdas, population.source_risk, wrong)
    return {"setting": comparison.label, "m": s.m} | comparison.swept | {"clip": clips[0]} | row


def run(p: Params, threads: int) -> Members:
    yield json_member("transfer", [_row(comparison, threads) for comparison in p.comparisons])
