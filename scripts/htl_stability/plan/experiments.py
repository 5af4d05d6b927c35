"""The jobs of one experiment: populations → simulations → measurements → bounds and slopes."""

import dataclasses
import math
from pathlib import Path
from typing import Any

from htl_stability import limits
from htl_stability.cache.job import Job
from htl_stability.cache.storage import read_json
from htl_stability.config.figures import variants
from htl_stability.config.model import KEPT, Config
from htl_stability.config.populations import Variant
from htl_stability.config.reading import refuse
from htl_stability.errors import InputError
from htl_stability.plan.cost import ENGINE_MEGABYTES, ENGINE_SECONDS, Cell
from htl_stability.plan.limits import cell_problems
from htl_stability.plan.planner import Planner, cover
from htl_stability.plan.preflight import preflight

FIXED_SHAPES = {
    "rare_leverage": (2, 1),
    "lever": (4, 2),
    "diabetes": (235, 10),
    "digits": (365, 60),
}


def _population(planner: Planner, name: str, module: str, settings: dict[str, Any]) -> Job:
    files, identity = {}, dict(settings)
    if settings["kind"] == "table":
        key = f"experiments.{name}.population"
        files = planner.file(settings["path"], f"{key}.path")
        identity["path"] = Path(settings["path"]).suffix.lower()
        if second := settings["source_table"]:
            files |= planner.file(second["path"], f"{key}.source_table.path")
            identity["source_table"] = second | {"path": Path(second["path"]).suffix.lower()}
    options = {"modules": [module], "files": files, "identity": identity}
    return planner.job("populate", f"population of {name}", settings, **options)


def _shape(population: Job) -> tuple[int, int]:
    """Points and features: exact for tables and tiny populations, and near enough otherwise."""
    s = population.settings
    match s["kind"]:
        case "table" if Path(population.output).exists():
            about = read_json(population.output, "about")
            return about["points"], about["dimension"]
        case "table":
            return preflight("table", s)
        case "linear":
            return s["points"], s["dimension"]
        case "sphere":
            return 2 * s["directions"], s["dimension"]
        case "rare_errors":
            return {0: 1, 1: 2}.get(s["probability"], 3) * s["directions"], s["dimension"]
    return FIXED_SHAPES[s["kind"]]


class ExperimentPlanner:
    def __init__(self, planner: Planner, config: Config) -> None:
        self.planner, self.config = planner, config
        self._finished = planner.finished_blocks()
        self._shapes: dict[str, tuple[int, int]] = {}

    def measurements(self, name: str) -> Job:
        """Plan an experiment up to the job that turns its replicates into estimates."""
        experiment = self.config.experiments[name]
        cells: list[dict[str, Any]] = []
        inputs: dict[str, list[Job]] = {}
        for variant in variants(experiment):
            population = _population(
                self.planner, name, experiment.population.module, variant.settings
            )
            if population.key not in self._shapes:
                self._shapes[population.key] = _shape(population)
            numbers = math.prod(self._shapes[population.key])
            population.megabytes, population.seconds = 600 + 8e-5 * numbers, 2 + 1e-6 * numbers
            for m in experiment.m:
                cell, blocks = self._cell(name, variant, population, m)
                inputs |= {f"population {len(cells)}": [population], f"blocks {len(cells)}": blocks}
                cells.append(cell)
        settings = {"cells": cells, "delta": self.config.delta, "kept": KEPT}
        grid = max(len(cell["lambdas"]) for cell in cells) * len(experiment.clip)
        held = max(
            c["replicates"] if c["seed"] is None else min(c["replicates"], KEPT) for c in cells
        )
        return self.planner.job(
            "measure",
            f"estimates for {name}",
            settings,
            inputs=inputs,
            identity=settings,  # it names each cell, and which blocks hold them changes nothing
            megabytes=400 + 5e-4 * held * grid,
            seconds=1 + 2e-7 * grid * sum(cell["replicates"] for cell in cells),
        )

    def _cell(
        self, name: str, variant: Variant, population: Job, m: int
    ) -> tuple[dict[str, Any], list[Job]]:
        """One (population, m) as `stages.measure` knows it, and the jobs that simulate it."""
        config, experiment = self.config, self.config.experiments[name]
        replicates = experiment.replicates or config.replicates
        shape = Cell(*self._shapes[population.key], m, len(variant.lambdas), len(experiment.clip))
        refuse(cell_problems(name, shape, replicates))
        exact, tied = replicates == "exact", variant.lambdas != experiment.lambdas
        count = shape.multisets if exact else int(replicates)
        selecting = count if exact else experiment.transfer_replicates or config.transfer_replicates
        settings: dict[str, Any] = {"m": m, "lambdas": variant.lambdas, "clips": experiment.clip}
        settings |= {"seed": None if exact else config.seed, "selecting": 0 if tied else selecting}
        words = [f"{name},", variant.label, f"m={m}", f"λ={variant.lambdas[0]:g}" * tied]
        whole = self.planner.describe(
            "simulate",
            " ".join(filter(None, words)),
            settings,
            inputs={"population": [population]},
            threads=shape.threads,
            megabytes=ENGINE_MEGABYTES + shape.megabytes + (shape.exact_megabytes if exact else 0),
        )
        # A replicate's bits do not depend on its block, so any finished blocks can be used.
        boundaries = iter([count]) if exact else shape.boundaries(graded=m == max(experiment.m))
        blocks = []
        for block in cover(count, self._finished.get(whole.key, []), boundaries):
            job = dataclasses.replace(
                whole,
                key=f"{whole.key}-{block.start}-{block.stop}",
                label=f"{whole.label}, replicates {block.start + 1} to {block.stop}",
                settings=settings | {"start": block.start, "stop": block.stop},
                seconds=ENGINE_SECONDS + len(block) * shape.seconds * (4 if exact else 1),
            )
            blocks.append(self.planner.add(job))
            if len(self.planner.jobs) > limits.JOBS:
                raise InputError(
                    f"The study needs over {limits.JOBS:,} jobs: use fewer replicates."
                )
        about = {
            "key": whole.key,
            "replicates": count,
            "swept": variant.swept,
            "setting": variant.label,
        }
        return settings | about, blocks
