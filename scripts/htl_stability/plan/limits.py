"""Problems that show only in the config as a whole, or once a population's size is known."""

import math
from collections import Counter
from collections.abc import Iterator

from htl_stability import limits
from htl_stability.config.figures import all_figures, figure_problems, variants
from htl_stability.config.model import Config
from htl_stability.plan.cost import Cell


def study_problems(config: Config) -> Iterator[str]:
    pairs = cells = 0
    for experiment in config.experiments.values():
        population = experiment.population
        populations = math.prod(len(getattr(population, key)) for key in population.sweeps)
        pairs += populations * len(experiment.m)
        cells += populations * len(experiment.m) * len(experiment.lambdas) * len(experiment.clip)
    if pairs > limits.PAIRS or cells > limits.CELLS:
        yield (
            f"experiments: the grids make {pairs:,} pairs of population and m and {cells:,} cells; "
            f"the limits are {limits.PAIRS:,} and {limits.CELLS:,}"
        )
        return
    for name, experiment in config.experiments.items():
        if experiment.population.tied_to_lambda and experiment.lambdas[-1] > 1:
            yield f"experiments.{name}.lambda: {experiment.population.kind} needs λ ≤ 1"
        if any(
            variant.options.get("dimension", 1) > limits.FEATURES
            for variant in variants(experiment)
        ):
            yield f"experiments.{name}.lambda: 1/λ is past the {limits.FEATURES:,} features allowed"
    for name, figure in config.figures.items():
        yield from figure_problems(name, figure, config)
    for name, count in Counter(name.lower() for name in all_figures(config)).items():
        if count > 1:
            yield f"figures.{name}: two names differ only by case, and would share a file"


def cell_problems(name: str, cell: Cell, replicates: str | int | None) -> Iterator[str]:
    place = f"experiments.{name}"
    if cell.points * cell.features > limits.NUMBERS + cell.points:
        yield f"{place}.population: it has over {limits.NUMBERS:.0e} numbers"
    elif cell.weighted_megabytes > limits.JOB_MEGABYTES:
        yield (
            f"{place}: m = {cell.m:,} would need about {cell.weighted_megabytes / 1000:.0f} GB a "
            f"job; the limit is {limits.JOB_MEGABYTES / 1000:.0f} GB. Use fewer values of λ or a "
            "smaller m"
        )
    if replicates != "exact":
        return
    if cell.points > limits.EXACT_POINTS:
        yield (
            f"{place}.replicates: exact enumerates at most {limits.EXACT_SAMPLES:,} samples of "
            f"at most {limits.EXACT_POINTS} points, and this population has {cell.points:,}. "
            "Give a number"
        )
    elif (
        cell.multisets > limits.EXACT_SAMPLES
        or cell.multisets * cell.lambdas * cell.clips > limits.EXACT_FITS
    ):
        yield (
            f"{place}.replicates: exact enumerates at most {limits.EXACT_SAMPLES:,} samples, and "
            f"{limits.EXACT_FITS:,} over the whole grid; m = {cell.m:,} on {cell.points} points "
            f"has {min(cell.multisets, 10**15):,}{' or more' * (cell.multisets > 10**15)}. "
            "Give a number, or a smaller m"
        )
