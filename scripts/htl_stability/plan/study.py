"""All the jobs of a study, and the products that end up under fixed names in the results folder."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from htl_stability.cache import fingerprint
from htl_stability.cache.job import ENVS, Job
from htl_stability.config.figures import all_figures, selection
from htl_stability.config.model import Config
from htl_stability.config.reading import refuse
from htl_stability.plan.experiments import ExperimentPlanner
from htl_stability.plan.limits import study_problems
from htl_stability.plan.planner import Planner
from htl_stability.plan.preflight import preflight


@dataclass(frozen=True)
class Study:
    results: str
    jobs: dict[str, Job]
    """By their output."""
    products: dict[str, Job]
    """The jobs whose bundles are published: tables, claims, report and figure-NAME."""
    formats: list[str]


def plan_study(config: Config, config_files: Sequence[Path], conda: bool) -> Study:
    refuse(study_problems(config))
    planner = Planner(str(Path(config.results)), conda)
    evaluated = _evaluations(planner, config)
    constructed = planner.job("construct", "exact paths and the worst case for β", {})
    named, everything = {"experiments": list(evaluated)}, {"evaluated": list(evaluated.values())}
    size = {"megabytes": 400 + len(planner.jobs), "seconds": 1 + 0.01 * len(planner.jobs)}
    tables = planner.job("tabulate", "tables", named, inputs=everything, **size)
    claims = planner.job(
        "judge",
        "verdicts",
        named | {"results": planner.results, "conjectures": config.conjectures},
        inputs=everything | {"constructed": [constructed], "searches": _searches(planner, config)},
        files=_conjectures(planner, config),
        **size,
    )
    if config.conjectures and not Path(claims.output).exists():
        preflight("conjectures", config.conjectures)
    formats: list[str] = sorted({"pdf", "png", *config.style.formats})
    figures = _figures(planner, config, evaluated, constructed, formats)
    products = {"tables": tables, "claims": claims} | figures

    template = str(fingerprint.WORKFLOW / "workflow" / "report" / "report.html")
    provenance = _provenance(config, planner)
    products["report"] = planner.job(
        "compose",
        "report",
        named | {"provenance": provenance, "template": template},
        inputs=everything | {"claims": [claims], "figures": list(figures.values())},
        files=planner.file(template, "the report's template"),
        identity=[provenance, [job.key for job in products.values()]],
        **size,
    )
    _housekeeping(planner, products, config_files)
    return Study(planner.results, planner.jobs, products, formats)


def _conjectures(planner: Planner, config: Config) -> dict[str, str]:
    return planner.file(config.conjectures, "conjectures") if config.conjectures else {}


def _evaluations(planner: Planner, config: Config) -> dict[str, Job]:
    experiments = ExperimentPlanner(planner, config)
    return {
        name: planner.job(
            "evaluate",
            f"bounds and slopes for {name}",
            {"conjectures": config.conjectures},
            inputs={"measured": [experiments.measurements(name)]},
            files=_conjectures(planner, config),
        )
        for name in sorted(config.experiments)
    }


def _searches(planner: Planner, config: Config) -> list[Job]:
    if (search := config.search) is None:
        return []
    settings = search.model_dump() | {"seed": config.seed, "conjectures": config.conjectures}
    return [
        planner.job(
            "search",
            f"search for counterexamples, m={m}",
            settings | {"m": m},
            files=_conjectures(planner, config),
            seconds=1 + search.evaluations * (2e-3 + 3e-5 * math.comb(m + search.points - 1, m)),
        )
        for m in search.m
    ]


def _figures(
    planner: Planner,
    config: Config,
    evaluated: dict[str, Job],
    constructed: Job,
    formats: list[str],
) -> dict[str, Job]:
    jobs = {}
    for name, figure in all_figures(config).items():
        style = config.style.model_dump(exclude={"formats"})
        style |= figure.style.model_dump(exclude_unset=True)
        held = [[key, selection(figure, config.experiments[key])] for key in figure.experiments]
        inputs = {"evaluated": [evaluated[key] for key in figure.experiments]}
        if figure.kind == "uniform_stability":
            inputs["constructed"] = [constructed]
        jobs[f"figure-{name}"] = planner.job(
            "draw",
            f"figure {name}",
            {"name": name, "style": style, "formats": formats, "note": figure.note, "held": held},
            inputs=inputs,
            modules=[f"htl_stability.report.figures.{figure.kind}"],
            megabytes=400 + 1e-3 * style["dpi"] ** 2,
            seconds=3,
        )
    return jobs


def _housekeeping(planner: Planner, products: dict[str, Job], config_files: Sequence[Path]) -> None:
    """The jobs that publish and prune. They leave no bundle, so they have names and no digests."""
    read: list[Path | str] = [
        *config_files,
        *(path for job in planner.jobs.values() for path in job.files),
    ]
    settings = {
        "results": planner.results,
        "products": {product: job.output for product, job in products.items()},
        "in_use": sorted({str(Path(path).resolve()) for path in read}),
    }
    for product in products:
        job = planner.describe(
            "publish", f"publish {product}", settings | {"product": product}, identity=[]
        )
        planner.add(replace(job, key=product))
    kept = sorted(f"{job.stage}/{job.key}" for job in planner.jobs.values())
    planner.add(
        replace(planner.describe("prune", "prune", {"kept": kept}, identity=[]), key="cache")
    )


def _provenance(config: Config, planner: Planner) -> dict[str, Any]:
    jobs = planner.jobs.values()
    packages: dict[str, str] = {}
    for env in sorted(set(ENVS.values())):
        packages |= fingerprint.versions(env, planner.conda)
    unset = {name: {"clip", "style"} - f.model_fields_set for name, f in config.figures.items()}
    resolved = config.model_dump(
        mode="json", by_alias=True, exclude_none=True, exclude={"figures": unset}
    )
    for name, figure in config.figures.items():
        if "style" in resolved["figures"][name]:
            resolved["figures"][name]["style"] = figure.style.model_dump(exclude_unset=True)
    return {
        "config": resolved,
        "code": fingerprint.digest(sorted({job.code for job in jobs})),
        "files": {path: seen for job in jobs for path, seen in job.files.items()},
        "environment": "conda" if planner.conda else "pip",
        "packages": packages,
    }
