"""All the jobs of a study, and the products that end up under fixed names in the results folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from htl_stability.cache.job import Job
from htl_stability.config.model import Config
from htl_stability.config.reading import refuse
from htl_stability.plan.calibration import plan_calibration
from htl_stability.plan.conjectures import conjecture_files
from htl_stability.plan.experiments import plan_measurements
from htl_stability.plan.limits import study_problems
from htl_stability.plan.methods import plan_assessment, plan_curves, plan_predictions
from htl_stability.plan.params import construct, evaluate, tabulate
from htl_stability.plan.params.shared import Experiment
from htl_stability.plan.planner import Planner
from htl_stability.plan.populations import Planned, plan_populations
from htl_stability.plan.report import formats, plan_figures, plan_report
from htl_stability.plan.trial import plan_trial

TABLES = ("measurements", "bounds", "rates", "transfer", "methods", "slopes", "columns")
FILES = {
    "tables": [f"tables/{name}.csv" for name in TABLES],
    "claims": ["tables/claims.csv", "tables/paths.csv"],
    "report": [
        "report.html",
        "provenance.json",
        *(f"tables/{name}.tex" for name in ("claims", "slopes", "numbers", "captions")),
    ],
}
"""The files of the products that every study has."""


class Product(NamedTuple):
    """A job whose bundle holds files for the results folder."""

    job: Job
    files: list[str]


@dataclass(frozen=True)
class Study:
    config: Config
    planner: Planner
    products: dict[str, Product]
    """Those of FILES, figure-NAME and predictions-NAME."""


def plan_study(config: Config, conda: bool) -> Study:
    refuse(study_problems(config))
    planner = Planner(str(Path(config.results)), conda)
    populations = {
        name: plan_populations(planner, name, config.experiments[name])
        for name in sorted(config.experiments)
    }
    plain = [_experiment(planner, config, name, each) for name, each in populations.items()]
    predictions = {
        name: job
        for name, each in populations.items()
        if (job := plan_predictions(planner, config, name, each[0]))
    }
    titled = {each.name: replace(each, title=config.experiments[each.name].title) for each in plain}
    constructed = planner.job(construct.Params(), "paths", "exact constructions")
    size = {"megabytes": 400 + len(planner.jobs), "seconds": 1 + 0.01 * len(planner.jobs)}
    jobs = {"tables": planner.job(tabulate.Params(plain), "tables", "tables", **size)}
    jobs["claims"] = claims = plan_trial(planner, config, plain, constructed)
    figures = plan_figures(planner, config, titled, constructed)
    jobs["report"] = plan_report(
        planner, config, [*titled.values()], claims, [*figures.values()], predictions
    )

    products = {name: Product(job, FILES[name]) for name, job in jobs.items()}
    for name, job in figures.items():
        files = [f"figures/{name}.{ending}" for ending in ("csv", *formats(config))]
        products[f"figure-{name}"] = Product(job, files)
    for name, job in predictions.items():
        products[f"predictions-{name}"] = Product(job, [f"predictions/{name}.csv"])
    return Study(config, planner, products)


def _experiment(
    planner: Planner, config: Config, name: str, populations: Sequence[Planned]
) -> Experiment:
    """Plan an experiment up to the job that puts the bounds beside its measurements."""
    measured = plan_measurements(planner, config, name, populations)
    calibrated = plan_calibration(planner, config, name, populations)
    compared = plan_curves(planner, config, name, populations)
    assessed = plan_assessment(planner, config, name, populations[0])
    evaluated = planner.job(
        evaluate.Params(measured.output, calibrated.output, compared, assessed, config.conjectures),
        name,
        f"bounds and slopes for {name}",
        files=conjecture_files(planner, config),
    )
    return Experiment(name, evaluated.output)
