"""The jobs that compare the learning methods on an experiment."""

from collections.abc import Sequence

from htl_stability.cache.job import Job
from htl_stability.config.model import Config
from htl_stability.plan.cost import ENGINE_MEGABYTES, ENGINE_SECONDS, Cell
from htl_stability.plan.experiments import sampling
from htl_stability.plan.params import compare
from htl_stability.plan.planner import Planner
from htl_stability.plan.populations import Planned


def plan_comparisons(
    planner: Planner, config: Config, name: str, populations: Sequence[Planned]
) -> list[Job]:
    """None for populations that are tied to λ, since λ cannot be chosen there."""
    experiment, comparisons = config.experiments[name], []
    if populations[0].variant.lambdas != experiment.lambdas:
        return []
    most, seconds, megabytes = (
        experiment.transfer_replicates or config.transfer_replicates,
        0.0,
        0.0,
    )
    for population in populations:
        for m in experiment.m:
            samples, variant = sampling(config, name, population, m), population.variant
            shape = Cell(*population.shape, m, len(variant.lambdas), len(experiment.clip))
            replicates = config.replicates_of(name) or most
            count = shape.multisets if samples.exact else min(int(replicates), most)
            comparisons.append(compare.Comparison(samples, count, variant.swept, variant.label))
            seconds += 3 * count * shape.seconds
            megabytes = max(megabytes, shape.megabytes)
    size = {"seconds": ENGINE_SECONDS + seconds, "megabytes": ENGINE_MEGABYTES + megabytes}
    return [planner.job(compare.Params(comparisons), name, f"methods on {name}", **size)]
