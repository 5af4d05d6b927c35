"""The jobs that draw the figures and compose the report."""

from collections.abc import Mapping, Sequence
from typing import Any

from htl_stability.cache import fingerprint
from htl_stability.cache.job import Job
from htl_stability.config.figure_kinds import FIGURES
from htl_stability.config.figures import all_figures, selection
from htl_stability.config.model import Config
from htl_stability.plan.params import compose, draw
from htl_stability.plan.params.shared import Experiment
from htl_stability.plan.planner import Planner


def formats(config: Config) -> list[str]:
    return sorted({"pdf", "png", *config.style.formats})


def plan_figures(
    planner: Planner, config: Config, experiments: Mapping[str, Experiment], constructed: Job
) -> dict[str, Job]:
    jobs = {}
    for name, figure in all_figures(config).items():
        style = config.style.model_dump(exclude={"formats"})
        style |= figure.style.model_dump(exclude_unset=True)
        params = draw.Params(
            name,
            figure.kind,
            experiments=[experiments[key] for key in figure.experiments],
            held=[selection(figure, config.experiments[key]) for key in figure.experiments],
            constructed=constructed.output if FIGURES[figure.kind].constructed else None,
            note=figure.note,
            style=style,
            formats=formats(config),
        )
        jobs[name] = planner.job(
            params,
            name,
            f"figure {name}",
            modules=[f"htl_stability.report.figures.{figure.kind}"],
            megabytes=400 + 1e-3 * style["dpi"] ** 2,
            seconds=3,
        )
    return jobs


def plan_report(
    planner: Planner,
    config: Config,
    experiments: list[Experiment],
    claims: Job,
    figures: Sequence[Job],
    predictions: Mapping[str, Job],
) -> Job:
    folder, templates = fingerprint.WORKFLOW / "workflow" / "report", dict[str, str]()
    for template in sorted(folder.glob("*.html")):
        templates |= planner.file(str(template), "the report's template")
    drawn, provenance = [job.output for job in figures], _provenance(config, planner)
    predicted = {name: job.output for name, job in predictions.items()}
    return planner.job(
        compose.Params(experiments, claims.output, drawn, predicted, provenance, str(folder)),
        "report",
        "report",
        files=templates,
        megabytes=400 + len(planner.jobs),
        seconds=1 + 0.01 * len(planner.jobs),
    )


def _provenance(config: Config, planner: Planner) -> dict[str, Any]:
    jobs = planner.jobs.values()
    packages: dict[str, str] = {}
    for env in sorted({*planner.environments, compose.Params.env}):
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
