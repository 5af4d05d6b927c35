"""The jobs that simulate an experiment and measure its stability."""

from collections.abc import Sequence

from htl_stability.cache.job import Job
from htl_stability.config.model import KEPT, Config
from htl_stability.config.reading import refuse
from htl_stability.plan.cost import ENGINE_MEGABYTES, ENGINE_SECONDS, Cell
from htl_stability.plan.limits import cell_problems
from htl_stability.plan.params import measure, simulate
from htl_stability.plan.planner import Planner, cover
from htl_stability.plan.populations import Planned


def plan_measurements(
    planner: Planner, config: Config, name: str, populations: Sequence[Planned]
) -> Job:
    """Plan an experiment up to the job that turns its replicates into estimates."""
    experiment = config.experiments[name]
    cells = [_simulated(planner, config, name, p, m) for p in populations for m in experiment.m]
    grid = max(len(p.variant.lambdas) for p in populations) * len(experiment.clip)
    held = max(c.replicates if c.sampling.exact else min(c.replicates, KEPT) for c in cells)
    return planner.job(
        measure.Params(cells, config.delta, KEPT),
        name,
        f"estimates for {name}",
        megabytes=400 + 5e-4 * held * grid,
        seconds=1 + 2e-7 * grid * sum(cell.replicates for cell in cells),
    )


def sampling(config: Config, name: str, population: Planned, m: int) -> simulate.Sampling:
    experiment = config.experiments[name]
    exact = (experiment.replicates or config.replicates) == "exact"
    grids = population.variant.lambdas, experiment.clip
    return simulate.Sampling(population.job.output, m, *grids, exact, 0 if exact else config.seed)


def _simulated(
    planner: Planner, config: Config, name: str, population: Planned, m: int
) -> measure.Simulated:
    """Plan the blocks of one population and m."""
    experiment, variant = config.experiments[name], population.variant
    replicates = experiment.replicates or config.replicates
    shape = Cell(*population.shape, m, len(variant.lambdas), len(experiment.clip))
    refuse(cell_problems(name, shape, replicates))
    samples, tied = sampling(config, name, population, m), variant.lambdas != experiment.lambdas
    count = shape.multisets if samples.exact else int(replicates)
    words = [f"{name},", variant.label, f"m={m}", f"lambda={variant.lambdas[0]:g}" * tied]
    exact_megabytes = shape.exact_megabytes if samples.exact else 0
    whole = planner.describe(
        simulate.Params(samples),
        f"{name}-m{m}",
        " ".join(filter(None, words)),
        threads=shape.threads,
        megabytes=ENGINE_MEGABYTES + shape.megabytes + exact_megabytes,
    )
    # A replicate's bits do not depend on its block, so any finished blocks can be used.
    ends = iter([count]) if samples.exact else shape.boundaries(graded=m == max(experiment.m))
    each = shape.seconds * (4 if samples.exact else 1)
    blocks = [
        planner.block(whole, block, ENGINE_SECONDS + len(block) * each).output
        for block in cover(count, planner.finished_blocks(whole), ends)
    ]
    return measure.Simulated(samples, whole.key, count, variant.swept, variant.label, blocks)
