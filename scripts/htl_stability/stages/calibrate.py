"""Measure the mean of V̂ and the coverage of the intervals in every cell of one experiment."""

import numpy as np

from htl_stability.cache.arrays import array_members
from htl_stability.cache.populations import read_population, read_summary
from htl_stability.cache.storage import Members
from htl_stability.engine.coverage import Intervals
from htl_stability.estimates.cells import flattened
from htl_stability.estimates.coverage import drawn_columns, exact_columns
from htl_stability.plan.params.calibrate import Calibration, Params
from htl_stability.records import Record, joined


def _cells(calibration: Calibration, delta: float, threads: int) -> Record:
    s = calibration.sampling
    clips, lambdas = np.array(read_summary(s.population).clips(s.clips)), np.array(s.lambdas)
    intervals = Intervals(read_population(s.population), clips, 1 - delta)
    if s.exact:
        return flattened({**exact_columns(intervals, s.m, lambdas, threads)})
    return flattened({**drawn_columns(intervals, s.m, lambdas, s.seed, calibration.steps, threads)})


def run(p: Params, threads: int) -> Members:
    yield from array_members("cells", joined(_cells(c, p.delta, threads) for c in p.calibrations))
