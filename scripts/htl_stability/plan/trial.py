"""The jobs that put the claims on trial."""

import math

from htl_stability.cache.job import Job
from htl_stability.config.model import Config
from htl_stability.plan.conjectures import conjecture_files
from htl_stability.plan.params import judge, search
from htl_stability.plan.params.shared import Experiment
from htl_stability.plan.planner import Planner


def plan_trial(
    planner: Planner, config: Config, experiments: list[Experiment], constructed: Job
) -> Job:
    searches = [job.output for job in _searches(planner, config)]
    cells = len(planner.jobs)
    return planner.job(
        judge.Params(
            experiments, constructed.output, searches, config.conjectures, planner.results
        ),
        "verdicts",
        "verdicts",
        files=conjecture_files(planner, config),
        megabytes=400 + cells,
        seconds=1 + 0.01 * cells,
    )


def _searches(planner: Planner, config: Config) -> list[Job]:
    if (wanted := config.search) is None:
        return []
    return [
        planner.job(
            search.Params(m, wanted.points, wanted.evaluations, config.seed, config.conjectures),
            f"counterexamples-m{m}",
            f"search for counterexamples, m={m}",
            files=conjecture_files(planner, config),
            seconds=1 + wanted.evaluations * (2e-3 + 3e-5 * math.comb(m + wanted.points - 1, m)),
        )
        for m in wanted.m
    ]
