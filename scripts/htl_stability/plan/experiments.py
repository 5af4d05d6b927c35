"""The jobs of one experiment: populations → simulations → measurements → bounds and slopes."""

import dataclasses
from pathlib import Path
from typing import Any

from htl_stability.errors import InputError
from htl_stability.plan.config import KEPT, Config
from htl_stability.plan.cost import Cell
from htl_stability.plan.figures import variants
from htl_stability.plan.job import Job
from htl_stability.plan.limits import JOB_LIMIT, cell_problems
from htl_stability.plan.planner import Planner, cover
from htl_stability.plan.preflight import preflight
from htl_stability.plan.reading import refuse
from htl_stability.storage import read_json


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


def _shape(population: Job, known: dict[str, tuple[int, int]]) -> tuple[int, int]:
    """Points and features: exact for tables and tiny populations, and near enough otherwise."""
    s = population.settings
    match s["kind"]:
        case "table":
            if population.key not in known and Path(population.output).exists():
                about = read_json(population.output, "about")
                known[population.key] = about["points"], about["dimension"]
            if population.key not in known:
                known[population.key] = preflight("table", s)
            return known[population.key]
        case "linear":
            return s["points"], s["dimension"]
        case "sphere":
            return 2 * s["directions"], s["dimension"]
        case "rare_errors":
            return {0: 1, 1: 2}.get(s["probability"], 3) * s["directions"], s["dimension"]
    return {"rare_leverage": (2, 1), "lever": (4, 2), "diabetes": (235, 10), "digits": (365, 60)}[
        s["kind"]
    ]


class ExperimentPlanner:
    def __init__(self, planner: Planner, config: Config) -> None:
        self.planner, self.config = planner, config
        self._finished = planner.finished_blocks()
        self._shapes: dict[str, tuple[int, int]] = {}

    def measurements(self, name: str) -> Job:
        """Plan an experiment up to the job that turns its replicates into estimates."""
        config, experiment = self.config, self.config.experiments[name]
        replicates = experiment.replicates or config.replicates
        selecting = experiment.transfer_replicates or config.transfer_replicates
        cells, inputs, identity, megabytes = [], dict[str, list[Job]](), [], 0.0
        for variant in variants(experiment):
            population = _population(
                self.planner, name, experiment.population.module, variant.settings
            )
            points, features = _shape(population, self._shapes)
            population.megabytes = 600 + 6e-5 * points * features
            population.seconds = 2 + 1e-6 * points * features
            for m in experiment.m:
                shape = Cell(points, features, m, len(variant.lambdas), len(experiment.clip))
                refuse(cell_problems(name, shape, replicates))
                settings = {"m": m, "lambdas": variant.lambdas, "clips": experiment.clip}
                chooses = variant.lambdas == experiment.lambdas
                if replicates == "exact":
                    settings |= {"seed": None, "selecting": shape.multisets * chooses}
                else:
                    settings |= {"seed": config.seed, "selecting": selecting * chooses}
                label = " ".join(filter(None, [f"{name},", variant.label, f"m={m}"]))
                label += "" if chooses else f" λ={variant.lambdas[0]:g}"
                cell = self.planner.describe(
                    "simulate",
                    label,
                    settings,
                    inputs={"population": [population]},
                    threads=shape.threads,
                    megabytes=shape.megabytes,
                )
                count = shape.multisets if replicates == "exact" else int(replicates)
                blocks = self._blocks(cell, shape, count)
                inputs[f"population {len(cells)}"] = [population]
                inputs[f"blocks {len(cells)}"] = blocks
                cells.append(
                    settings
                    | {"replicates": count, "swept": variant.swept, "setting": variant.label}
                )
                identity.append(cell.key)
                held = count if replicates == "exact" else min(count, KEPT)
                megabytes = max(megabytes, 5e-4 * held * shape.lambdas * shape.clips)
        settings = {"cells": cells, "delta": config.delta, "kept": KEPT}
        return self.planner.job(
            "measure",
            f"estimates for {name}",
            settings,
            inputs=inputs,
            identity=[settings, identity],
            megabytes=400 + megabytes,
            seconds=1 + 3e-7 * sum(c["replicates"] * len(c["lambdas"]) for c in cells),
        )

    def _blocks(self, cell: Job, shape: Cell, replicates: int) -> list[Job]:
        """A replicate's bits do not depend on its block, so any finished blocks can be used."""
        exact = cell.settings["seed"] is None
        boundaries = iter([replicates]) if exact else shape.boundaries()
        if exact:
            cell.megabytes += (
                3e-4 * min(replicates, 4096) * shape.lambdas * shape.clips
                + 3e-5 * replicates * shape.points
            )
        jobs = []
        for block in cover(replicates, self._finished.get(cell.key, []), boundaries):
            job = dataclasses.replace(
                cell,
                key=f"{cell.key}-{block.start}-{block.stop}",
                label=f"{cell.label}, replicates {block.start + 1} to {block.stop}",
                settings=cell.settings | {"start": block.start, "stop": block.stop},
                seconds=0.3 + len(block) * shape.seconds * (4 if exact else 1),
            )
            jobs.append(self.planner.add(job))
            if len(self.planner.jobs) > JOB_LIMIT:
                raise InputError(f"The study needs over {JOB_LIMIT:,} jobs: use fewer replicates.")
        return jobs
