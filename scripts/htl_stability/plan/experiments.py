"""The jobs that simulate an experiment and measure its stability.

A fixed number of replicates is cut into blocks, one `simulate` job each. How many a precision needs
shows only as they are drawn, so a `refine` job takes whole cells, with time for their caps.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from htl_stability import limits
from htl_stability.cache.job import Bundle, Job
from htl_stability.config.figure_kinds import FIGURES
from htl_stability.config.figures import selection
from htl_stability.config.model import KEPT, Config
from htl_stability.config.reading import refuse
from htl_stability.estimates.ladder import FEWEST, Step, fixed, ladder
from htl_stability.plan.cost import ENGINE_SECONDS, Cell
from htl_stability.plan.limits import cell_problems
from htl_stability.plan.params import measure, refine, simulate
from htl_stability.plan.planner import Planner, cover
from htl_stability.plan.populations import Planned

ENUMERATED = 4096
"""Under `precision`, a cell with at most this many possible samples is enumerated."""
MOST_REPLICATES, MOST_SECONDS = 100_000, 600
"""Unless `max_replicates` is given, a cell stops at so many, or at what should take so long."""
SHARED_SECONDS = 5
"""Cells share a job until it is sure to have this much to do, or could have MOST_SECONDS."""


class _Wanted(NamedTuple):
    """One population and m."""

    simulated: measure.Simulated
    shape: Cell
    whole: Job
    """The `simulate` job of all its replicates, which is never run as such."""

    @property
    def goal(self) -> refine.Goal:
        return self.simulated.goal

    def seconds(self, step: Step) -> float:
        if self.goal.sampling.exact:
            return self.shape.exact_seconds
        return self.shape.table_seconds + sum(step) * self.shape.weighted_seconds

    @property
    def least_seconds(self) -> float:
        return self.seconds(ladder(self.goal.most, self.goal.least)[0])

    @property
    def most_seconds(self) -> float:
        return self.seconds(Step(self.goal.most, self.goal.most))


def plan_measurements(
    planner: Planner, config: Config, name: str, populations: Sequence[Planned]
) -> Job:
    """Plan an experiment up to the job that turns its replicates into estimates."""
    sizes = config.experiments[name].m
    cells = [_wanted(planner, config, name, p, m) for p in populations for m in sizes]
    if isinstance(config.replicates_of(name), int):
        simulated = [
            replace(c.simulated, blocks=_blocks(planner, c, graded=c.shape.m == max(sizes)))
            for c in cells
        ]
    else:
        jobs = [(_refinement(planner, name, group), group) for group in _groups(cells)]
        simulated = [replace(c.simulated, refined=[j.output]) for j, group in jobs for c in group]
    grid = max(c.shape.lambdas * c.shape.clips for c in cells)
    held = max(c.goal.most if c.goal.sampling.exact else min(c.goal.most, KEPT) for c in cells)
    return planner.job(
        measure.Params(simulated, config.delta, KEPT),
        name,
        f"estimates for {name}",
        megabytes=5e-4 * held * grid + max(c.shape.weighted_megabytes for c in cells),
        seconds=1 + sum(8e-7 * grid * c.goal.most + c.shape.table_seconds for c in cells),
    )


def _shape(config: Config, name: str, population: Planned, m: int) -> Cell:
    lambdas, clips = population.variant.lambdas, config.experiments[name].clip
    return Cell(*population.shape, m, len(lambdas), len(clips), min(lambdas))


def sampling(config: Config, name: str, population: Planned, m: int) -> simulate.Sampling:
    replicates, shape = config.replicates_of(name), _shape(config, name, population, m)
    exact = replicates == "exact"
    if replicates is None and shape.points <= limits.EXACT_POINTS:
        exact = shape.multisets <= ENUMERATED
    grids = population.variant.lambdas, config.experiments[name].clip
    return simulate.Sampling(population.job.output, m, *grids, exact, 0 if exact else config.seed)


def _shows_tails(config: Config, name: str, population: Planned, m: int) -> bool:
    """Whether a figure draws the cell's quantiles or histogram, which need plain replicates."""
    variant = population.variant
    for figure in config.figures.values():
        if FIGURES[figure.kind].tails and name in figure.experiments:
            held = selection(figure, config.experiments[name])
            here = held["m"] == m and held["setting"] == variant.label
            if here and held["lambda"] in variant.lambdas:
                return True
    return False


def _wanted(planner: Planner, config: Config, name: str, population: Planned, m: int) -> _Wanted:
    experiment, variant = config.experiments[name], population.variant
    replicates, shape = config.replicates_of(name), _shape(config, name, population, m)
    refuse(cell_problems(name, shape, replicates))
    samples, tied = sampling(config, name, population, m), variant.lambdas != experiment.lambdas
    words = [f"{name},", variant.label, f"m={m}", f"lambda={variant.lambdas[0]:g}" * tied]
    whole = planner.describe(
        simulate.Params(samples),
        f"{name}-m{m}",
        " ".join(filter(None, words)),
        threads=shape.threads,
        megabytes=shape.weighted_megabytes + (shape.exact_megabytes if samples.exact else 0),
    )
    whole.params["cell"], least = whole.key, 0
    if samples.exact:
        most = shape.multisets
    elif replicates is not None:
        most = int(replicates)
    else:
        affordable = max(int(MOST_SECONDS / 2 / shape.weighted_seconds), FEWEST)
        cap = experiment.max_replicates or config.max_replicates
        most = cap or min(MOST_REPLICATES, affordable)
        least = KEPT if _shows_tails(config, name, population, m) else 0
    goal = refine.Goal(samples, whole.key, config.precision_of(name), most, least)
    return _Wanted(measure.Simulated(goal, variant.swept, variant.label), shape, whole)


def _blocks(planner: Planner, cell: _Wanted, *, graded: bool) -> list[Bundle]:
    """A replicate's bits do not depend on its block, so any finished blocks can be used."""
    ends, outputs = cell.shape.boundaries(graded=graded), []
    for block in cover(cell.goal.most, planner.finished_blocks(cell.whole), ends):
        step = Step(len(block), fixed(block.stop).tilted - fixed(block.start).tilted)
        outputs.append(planner.block(cell.whole, block, ENGINE_SECONDS + cell.seconds(step)).output)
    return outputs


def _groups(cells: Sequence[_Wanted]) -> Iterator[list[_Wanted]]:
    """Runs of cheap cells, and each costly one alone."""
    group: list[_Wanted] = []
    for cell in cells:
        least = sum(each.least_seconds for each in (*group, cell))
        most = sum(each.most_seconds for each in (*group, cell))
        if group and (least > SHARED_SECONDS or most > MOST_SECONDS):
            yield group
            group = []
        group.append(cell)
    yield group


def _refinement(planner: Planner, name: str, cells: Sequence[_Wanted]) -> Job:
    label = cells[0].whole.label + (f", and {len(cells) - 1} more" if len(cells) > 1 else "")
    job = planner.job(
        refine.Params([cell.goal for cell in cells]),
        cells[0].whole.name if len(cells) == 1 else name,
        label,
        threads=max(cell.whole.threads for cell in cells),
        megabytes=max(cell.whole.megabytes for cell in cells),
        seconds=ENGINE_SECONDS + sum(cell.most_seconds for cell in cells),
        # Most cells stop long before their cap, and the estimates err on the slow side.
        likely_seconds=ENGINE_SECONDS + sum(cell.least_seconds for cell in cells),
    )
    if not Path(job.output).exists():
        job.params["finished"] = {c.goal.cell: planner.holding(c.goal.cell) for c in cells}
    return job
