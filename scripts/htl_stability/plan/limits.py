"""Problems that show only in the config as a whole, or once a population's size is known."""

import math
from collections import Counter
from collections.abc import Iterator

from htl_stability.plan.config import Config
from htl_stability.plan.cost import EXACT_POINT_LIMIT, MEGABYTE_LIMIT, MULTISET_LIMIT, Cell
from htl_stability.plan.figures import all_figures, figure_problems, variants
from htl_stability.plan.populations import TiedToLambda

CELL_LIMIT = 200_000
PAIR_LIMIT = 10_000
JOB_LIMIT = 100_000
FEATURE_LIMIT = 5000
NUMBER_LIMIT = 10**8


def study_problems(config: Config) -> Iterator[str]:
    pairs = cells = 0
    for experiment in config.experiments.values():
        population = experiment.population
        settings = math.prod(len(getattr(population, key)) for key in population.sweeps)
        pairs += settings * len(experiment.m)
        cells += settings * len(experiment.m) * len(experiment.lambdas) * len(experiment.clip)
    if pairs > PAIR_LIMIT or cells > CELL_LIMIT:
        yield (
            f"experiments: the grids make {pairs:,} pairs of population and m and {cells:,} cells; "
            f"the limits are {PAIR_LIMIT:,} and {CELL_LIMIT:,}"
        )
        return
    for name, experiment in config.experiments.items():
        if isinstance(experiment.population, TiedToLambda) and experiment.lambdas[-1] > 1:
            yield f"experiments.{name}.lambda: {experiment.population.kind} needs λ ≤ 1"
        if any(
            variant.settings.get("dimension", 1) > FEATURE_LIMIT for variant in variants(experiment)
        ):
            yield f"experiments.{name}.lambda: 1/λ is over the limit of {FEATURE_LIMIT:,} features"
    for name, figure in config.figures.items():
        yield from figure_problems(name, figure, config)
    for name, count in Counter(name.lower() for name in all_figures(config)).items():
        if count > 1:
            yield f"figures.{name}: two names differ only by case, and would share a file"


def cell_problems(name: str, cell: Cell, replicates: str | int) -> Iterator[str]:
    place = f"experiments.{name}"
    if cell.points * cell.features > NUMBER_LIMIT + cell.points:
        yield f"{place}.population: it has over {NUMBER_LIMIT:.0e} numbers"
    elif cell.megabytes > MEGABYTE_LIMIT:
        yield (
            f"{place}: m = {cell.m:,} would need about {cell.megabytes / 1000:.0f} GB a job; the "
            f"limit is {MEGABYTE_LIMIT / 1000:.0f} GB. Use fewer values of λ or a smaller m"
        )
    if replicates != "exact":
        return
    if cell.points > EXACT_POINT_LIMIT:
        yield (
            f"{place}.replicates: exact enumerates at most {MULTISET_LIMIT:,} samples of at most "
            f"{EXACT_POINT_LIMIT} points, and this population has {cell.points:,}. Give a number"
        )
    elif cell.multisets > MULTISET_LIMIT or cell.multisets * cell.lambdas * cell.clips > 5e6:
        yield (
            f"{place}.replicates: exact enumerates at most {MULTISET_LIMIT:,} samples, and "
            f"5,000,000 over the whole grid; m = {cell.m:,} on {cell.points} points has "
            f"{min(cell.multisets, 10**15):,}{' or more' * (cell.multisets > 10**15)}. "
            "Give a number, or a smaller m"
        )
