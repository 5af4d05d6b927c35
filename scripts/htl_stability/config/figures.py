"""A study's figures, and the slice of its experiments that each one shows."""

import re
from collections.abc import Iterator
from typing import Any

from htl_stability.config.figure_kinds import FIGURES
from htl_stability.config.model import Config, Experiment, Figure
from htl_stability.config.populations import Variant
from htl_stability.errors import nearest

SUMMARY = "00_summary"


def all_figures(config: Config) -> dict[str, Figure]:
    """In the report's order: the summary, the declared figures, and those that come unasked."""
    tables = [name for name, each in config.experiments.items() if each.population.kind == "table"]
    unasked = {
        f"{kind}_{name}": Figure.model_validate({"kind": kind, "experiments": [name]})
        for kind, names in (("transfer", tables), ("overview", config.experiments))
        for name in sorted(names)
    }
    declared = {name: config.figures[name] for name in sorted(config.figures)}
    summary = Figure.model_validate({"kind": "summary"})
    summary = summary.model_copy(update={"experiments": sorted(config.experiments)})
    return {SUMMARY: summary} | declared | unasked | declared


def variants(experiment: Experiment) -> list[Variant]:
    return experiment.population.variants(experiment.lambdas)


def _plain(setting: str | None) -> str | None:
    """The same text for noise=1, noise=1.0 and noise=1e0."""
    return setting and re.sub(r"(?<==)\d*\.?\d+(e-?\d+)?\b", lambda n: str(float(n[0])), setting)


def _axes(figure: Figure, experiment: Experiment) -> dict[str, tuple[Any, list[Any]]]:
    """For each axis, the figure's choice (None if it made none) and the experiment's grid."""
    labels = {_plain(variant.label): variant.label for variant in variants(experiment)}
    return {
        "m": (figure.m, experiment.m),
        "lambda": (figure.lam, experiment.lambdas),
        "clip": (figure.clip if "clip" in figure.model_fields_set else None, experiment.clip),
        "setting": (labels.get(_plain(figure.setting), figure.setting), list(labels.values())),
    }


def selection(figure: Figure, experiment: Experiment) -> dict[str, Any]:
    """The value of each fixed axis: as chosen, or else the first clip or a grid's middle."""
    values = {}
    for axis, (chosen, grid) in _axes(figure, experiment).items():
        if axis in FIGURES[figure.kind].fixed:
            values[axis] = chosen or grid[0 if axis == "clip" else len(grid) // 2]
    return values


def figure_problems(name: str, figure: Figure, config: Config) -> Iterator[str]:
    needs, place = FIGURES[figure.kind], f"figures.{name}"
    if name == SUMMARY and figure.kind != "summary":
        yield f"{place}: this name is kept for the report's opening figure, of kind summary"
    if not needs.least <= len(set(figure.experiments)) == len(figure.experiments) <= needs.most:
        count = f"{needs.least}" if needs.least == needs.most else f"{needs.least} to {needs.most}"
        yield f"{place}.experiments: {figure.kind} takes {count}, each named once"
    for key in figure.experiments:
        if (experiment := config.experiments.get(key)) is None:
            yield f"{place}.experiments: there is no {key}{nearest(key, config.experiments)}"
            continue
        for axis, (chosen, grid) in _axes(figure, experiment).items():
            if chosen is not None and axis not in needs.fixed:
                yield f"{place}.{axis}: {figure.kind} does not hold {axis} fixed"
            elif chosen is not None and chosen not in grid:
                yield f"{place}.{axis}: {key} has {', '.join(map(str, grid))}, but not {chosen}"
        if figure.kind == "against_source_risk" and len(variants(experiment)[0].swept) != 1:
            yield f"{place}: {key} must sweep one key, such as its noise or source_error"
        if (
            figure.kind == "truncation"
            and key != figure.experiments[0]
            and experiment.population.has_source
        ):
            yield f"{place}: {key} stands for plain ridge, so it needs `use_source: false`"
        if needs.unclipped and "none" not in experiment.clip:
            yield f"{place}: {figure.kind} needs `none` in experiments.{key}.clip"
        if (
            figure.kind.endswith("transfer")
            and variants(experiment)[0].lambdas != experiment.lambdas
        ):
            yield f"{place}: λ cannot be chosen for {key}, whose population is tied to λ"
