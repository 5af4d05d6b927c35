"""Turn an experiment's replicates into estimates, reading them a piece at a time."""

import math
from functools import lru_cache

import numpy as np

from htl_stability.cache.arrays import array_members
from htl_stability.cache.populations import read_population, read_summary
from htl_stability.cache.replicates import Stored
from htl_stability.cache.storage import Members, json_member, read_json
from htl_stability.estimates.cells import Measured, cell_keys, measure_cells, stacked
from htl_stability.estimates.climb import Climb
from htl_stability.estimates.ladder import Piece, Step, fixed
from htl_stability.estimates.predicted import Prediction
from htl_stability.plan.params.measure import Params, Simulated
from htl_stability.records import joined

DELTAS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


@lru_cache(1)
def _prediction(bundle: str, lambdas: tuple[float, ...], clips: tuple[float, ...]) -> Prediction:
    return Prediction(read_population(bundle), np.array(lambdas), np.array(clips))


def _measured(p: Params, simulated: Simulated) -> Measured:
    goal, s = simulated.goal, simulated.goal.sampling
    bundles = simulated.refined + simulated.blocks
    summary, stored = read_summary(s.population), Stored(goal.cell, bundles)
    clips = summary.clips(s.clips)
    keys = simulated.swept | cell_keys(summary, s.m, np.array(s.lambdas), np.array(clips))
    keys |= {"setting": simulated.label, "clip_rule": [str(rule) for rule in s.clips]}
    keys["moment_predicted"] = _prediction(s.population, (*s.lambdas,), (*clips,)).moment(s.m)
    keys |= {"precision": goal.precision or math.nan, "fell_short": False}
    estimates, kept = None, goal.most
    if not s.exact:
        step = Step(*map(stored.count, Step._fields)) if goal.precision else fixed(goal.most)
        estimates = Climb(lambda piece: joined(stored.parts(piece)), [step]).finished()
        kept = min(step.plain, p.kept)
        if goal.precision:
            keys["fell_short"] = estimates.short_of(goal.precision)
    return measure_cells(keys, stored.parts(Piece("plain", 0, kept)), [p.delta, *DELTAS], estimates)


def run(p: Params, threads: int) -> Members:
    table, first = stacked([_measured(p, each) for each in p.simulated]), p.simulated[0]
    about = read_json(first.goal.sampling.population, "about")
    yield json_member("about", about | {"swept": list(first.swept), "deltas": DELTAS})
    yield from array_members("cells", table.cells)
    yield from array_members("extra", table.extra)
