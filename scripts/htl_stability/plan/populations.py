"""The jobs that build an experiment's populations."""

import json
import math
from pathlib import Path
from typing import Any, NamedTuple

from htl_stability import limits
from htl_stability.cache.job import Job
from htl_stability.cache.storage import read_json
from htl_stability.config.model import Experiment
from htl_stability.config.populations import Variant
from htl_stability.config.reading import refuse
from htl_stability.plan.params import populate
from htl_stability.plan.planner import Planner
from htl_stability.plan.preflight import preflight


class Planned(NamedTuple):
    """One population of an experiment."""

    variant: Variant
    job: Job
    shape: tuple[int, int]
    """Points and features."""
    unlabelled: int
    """A table's rows without a target."""


def table_files(planner: Planner, name: str, options: dict[str, Any]) -> dict[str, str]:
    """The files that a table's population is read from, with their digests."""
    key = f"experiments.{name}.population"
    files = planner.file(options["path"], f"{key}.path")
    if second := options["source_table"]:
        files |= planner.file(second["path"], f"{key}.source_table.path")
    return files


def plan_populations(planner: Planner, name: str, experiment: Experiment) -> list[Planned]:
    kind, planned = experiment.population, []
    for variant in kind.variants(experiment.lambdas):
        options, files = variant.options, {}
        content = dict(options)
        if kind.kind == "table":
            files = table_files(planner, name, options)
            del content["predict"]  # rows to predict are no part of the population
            content["path"] = Path(options["path"]).suffix.lower()
            if second := options["source_table"]:
                content["source_table"] = second | {"path": Path(second["path"]).suffix.lower()}
        params = populate.Params(kind.kind, kind.module, options, content)
        label = f"population of {name}"
        job = planner.job(params, name, label, modules=[kind.module], files=files)
        shape = kind.shape(options)
        if shape and kind.kernel == "rbf":
            if shape[0] > limits.KERNEL_POINTS:
                refuse([f"experiments.{name}.population: {limits.too_large_for_kernel(shape[0])}"])
            shape = shape[0], shape[0]  # at most: the kernel matrix may have a lower rank
        shape, unlabelled = (shape, 0) if shape else _read_size(job)
        numbers = math.prod(shape)
        job.megabytes, job.seconds = 600 + 8e-5 * numbers, 2 + 1e-6 * numbers
        planned.append(Planned(variant, job, shape, unlabelled))
    return planned


def _read_size(job: Job) -> tuple[tuple[int, int], int]:
    if Path(job.output).exists():
        about = read_json(job.output, "summary")
        return (about["points"], about["dimension"]), read_json(job.output, "about")["unlabelled"]
    return preflight("table", json.dumps(job.params["options"]))
