"""The jobs that compare the learning methods on an experiment, and predict its new rows."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from htl_stability import limits
from htl_stability.cache.job import Bundle, Job
from htl_stability.config.model import Config
from htl_stability.config.populations import Synthetic
from htl_stability.plan.params import assess, compare, predict
from htl_stability.plan.planner import Planner
from htl_stability.plan.populations import Planned, table_files
from htl_stability.plan.preflight import preflight


def plan_assessment(planner: Planner, config: Config, name: str, task: Planned) -> Bundle | None:
    """The comparison on all the rows. Only a real task has one."""
    if isinstance(config.experiments[name].population, Synthetic):
        return None
    label = f"methods on all of {name}"
    return planner.job(assess.Params(task.job.output), name, label, **_size(task, 4)).output


def plan_curves(
    planner: Planner, config: Config, name: str, populations: Sequence[Planned]
) -> Bundle | None:
    """None for populations that are tied to λ, since λ cannot be chosen there."""
    experiment = config.experiments[name]
    sizes = [m for m in experiment.m if m <= limits.CURVE_M]
    if not sizes or populations[0].variant.lambdas != experiment.lambdas:
        return None
    real = not isinstance(experiment.population, Synthetic)
    replicates = experiment.transfer_replicates or config.transfer_replicates
    exact = config.replicates_of(name) == "exact" and not real
    curves, seconds = [], 0.5
    for population in populations:
        (points, features), variant = population.shape, population.variant
        samples = {m: math.comb(m + points - 1, m) for m in sizes if exact}
        samples = {m: count for m, count in samples.items() if count <= limits.CURVE_SAMPLES}
        drawn = [m for m in sizes if m not in samples]
        curves.append(
            compare.Curve(population.job.output, variant.label, variant.swept, drawn, [*samples])
        )
        for m in sizes:
            scored = min(points, 1000 if real else 20_000)
            each = 3e-3 + 3e-7 * m**2 + (2e-8 + 4e-10 * features) * m * (scored + m)
            seconds += samples.get(m, replicates) * each
    params = compare.Params(
        curves, real, experiment.lambdas, experiment.clip[0], replicates, config.seed
    )
    megabytes = max(_size(population, 1)["megabytes"] for population in populations)
    return planner.job(
        params, name, f"learning curves of {name}", seconds=seconds, megabytes=megabytes
    ).output


def plan_predictions(planner: Planner, config: Config, name: str, table: Planned) -> Job | None:
    """For a table that has a `predict` file, or rows without a target."""
    options = table.variant.options
    if not (options.get("predict") or table.unlabelled):
        return None
    files = table_files(planner, name, options)
    if options["predict"]:
        files |= planner.file(options["predict"], f"experiments.{name}.population.predict")
    params = predict.Params(name, table.job.output, options, config.delta)
    size = _size(table, 1)
    size["megabytes"] += 300 + 3e-5 * sum(Path(path).stat().st_size for path in files)
    job = planner.job(params, name, f"predictions for {name}", files=files, **size)
    if options["predict"] and not Path(job.output).exists():
        preflight("new_rows", json.dumps(options))
    return job


def _size(population: Planned, fits: int) -> dict[str, Any]:
    """The time and memory for so many fits to all the rows."""
    rows, features = population.shape
    each = 2e-9 * min(rows, 1000) ** 3 + rows * (7e-5 + 2e-10 * features**2)
    each += 1e-8 * min(rows, features) ** 3
    megabytes = 500 + 6e-5 * rows * (features + 20) + 1.2e-4 * min(rows, features) ** 2
    return {"seconds": 1 + fits * each, "megabytes": megabytes}
