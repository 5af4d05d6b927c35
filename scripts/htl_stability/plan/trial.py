"""The jobs that put the claims on trial."""

import math

from htl_stability.cache.job import Job
from htl_stability.config.model import Config
from htl_stability.plan.conjectures import conjecture_files, conjectures_a_rate
from htl_stability.plan.params import judge, search, sphere
from htl_stability.plan.params.shared import Experiment
from htl_stability.plan.planner import Planner


def plan_trial(
    planner: Planner, config: Config, experiments: list[Experiment], constructed: Job
) -> Job:
    searches = [job.output for job in _searches(planner, config)]
    files, sampled = conjecture_files(planner, config), None
    if conjectures_a_rate(config):
        label = "the sphere, for conjectured rates"
        sampled = planner.job(sphere.Params(), "path", label, megabytes=600, seconds=6).output
    cells = len(planner.jobs)
    return planner.job(
        judge.Params(
            experiments, constructed.output, sampled, searches, config.conjectures, planner.results
        ),
        "verdicts",
        "verdicts",
        files=files,
        megabytes=400 + cells,
        seconds=1 + 0.01 * cells,
    )


def _seconds_each(m: int, points: int) -> float:
    """For one candidate: the claims, and every pair of points on every sample."""
    return 1e-4 + 4e-7 * points**2 * math.comb(m + points - 1, m)


def _searches(planner: Planner, config: Config) -> list[Job]:
    if (wanted := config.search) is None:
        return []
    return [
        planner.job(
            search.Params(m, wanted.points, wanted.evaluations, config.seed, config.conjectures),
            f"counterexamples-m{m}",
            f"search for counterexamples, m={m}",
            files=conjecture_files(planner, config),
            seconds=1 + wanted.evaluations * _seconds_each(m, wanted.points),
        )
        for m in wanted.m
    ]
