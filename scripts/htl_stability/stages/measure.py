"""Turn an experiment's replicates into estimates, reading them a piece at a time."""

from collections.abc import Iterator, Sequence

import numpy as np

from htl_stability.cache.arrays import array_members, read_arrays
from htl_stability.cache.populations import read_summary
from htl_stability.cache.storage import Members, json_member, read_json
from htl_stability.estimates.cells import Measured, cell_keys, measure_cells
from htl_stability.estimates.means import GROUPS
from htl_stability.plan.params.measure import Params, Simulated
from htl_stability.records import Record, joined

STRIDE = 64 * GROUPS
DELTAS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


def _strides(blocks: Sequence[str], replicates: int) -> Iterator[Record]:
    """The replicates in runs of STRIDE, so that sums do not depend on where blocks ended."""
    position, waiting = 0, []
    for block in blocks:
        for start, stop in read_json(block, "pieces"):
            piece = read_arrays(block, str(start)) if start <= position < stop else {}
            while piece and position < min(stop, replicates):
                end = min(stop, replicates, (position // STRIDE + 1) * STRIDE)
                waiting.append({k: v[position - start : end - start] for k, v in piece.items()})
                position = end
                if position % STRIDE == 0 or position == replicates:
                    yield joined(waiting)
                    waiting = []


def _measured(p: Params, simulated: Simulated) -> Measured:
    s, summary = simulated.sampling, read_summary(simulated.sampling.population)
    keys = cell_keys(summary, s.m, np.array(s.lambdas), np.array(summary.clips(s.clips)))
    names = {"setting": simulated.label, "clip_rule": [str(rule) for rule in s.clips]}
    records = _strides(simulated.blocks, simulated.replicates)
    return measure_cells(names | simulated.swept | keys, records, [p.delta, *DELTAS], p.kept)


def run(p: Params, threads: int) -> Members:
    parts, first = [_measured(p, simulated) for simulated in p.simulated], p.simulated[0]
    about = read_json(first.sampling.population, "about")
    yield json_member("about", about | {"swept": list(first.swept), "deltas": DELTAS})
    yield from array_members("cells", joined(part.cells for part in parts))
    yield from array_members("extra", joined(part.extra for part in parts))
