"""The job that measures V̂ and the intervals on an experiment, whatever its `replicates` are."""

from collections.abc import Sequence

from htl_stability.cache.job import Job
from htl_stability.config.model import Config
from htl_stability.plan.cost import ENGINE_MEGABYTES, ENGINE_SECONDS, Cell
from htl_stability.plan.experiments import sampling
from htl_stability.plan.params import calibrate
from htl_stability.plan.planner import Planner
from htl_stability.plan.populations import Planned

STEPS = (160, 384, 768, 1536)
"""Replicates a stratum. The first gives a coverage of 0.95 a standard error near 0.013."""
SECONDS = 0.2
"""A population and m get no later step that would take longer than this."""
FEWEST, LONGEST_SECONDS = 32, 60
"""Where even the first step would take longer than a minute, it shrinks to fit, down to 32."""


def _seconds(shape: Cell) -> float:
    """For one replicate, which removes each of up to 256 rows in turn, and otherwise 16."""
    rows = shape.points if shape.m >= 2 * shape.points else shape.m
    numbers = (rows if rows <= 256 else 16) * rows * shape.lambdas
    each = 4e-9 + 3e-9 * shape.clips + 5e-11 * min(rows, shape.features)
    return 2e-5 + shape.seconds + numbers * each


def plan_calibration(
    planner: Planner, config: Config, name: str, populations: Sequence[Planned]
) -> Job:
    experiment, calibrations = config.experiments[name], []
    seconds, megabytes = ENGINE_SECONDS, 0.0
    for population in populations:
        for m in experiment.m:
            samples = sampling(config, name, population, m)
            shape = Cell(*population.shape, m, len(samples.lambdas), len(samples.clips))
            each = _seconds(shape)
            first = max(min(STEPS[0], int(LONGEST_SECONDS / (2 * each))), FEWEST)
            steps = [first, *(n for n in STEPS[1:] if 2 * n * each <= SECONDS)]
            calibrations.append(calibrate.Calibration(samples, [] if samples.exact else steps))
            seconds += shape.table_seconds
            seconds += each * (shape.multisets if samples.exact else 2 * steps[-1])
            tables = shape.exact_megabytes if samples.exact else shape.table_megabytes
            sums = 1e-4 * shape.lambdas * shape.clips * (min(m, 2 * shape.points) + 4000)
            megabytes = max(megabytes, shape.megabytes + tables + sums)
    return planner.job(
        calibrate.Params(calibrations, config.delta),
        name,
        f"intervals on {name}",
        seconds=seconds,
        megabytes=ENGINE_MEGABYTES + megabytes,
    )
