"""From a population's keys in the config to the population."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

from htl_stability.populations import synthetic
from htl_stability.populations.dataset import Dataset
from htl_stability.populations.kernel import with_rbf
from htl_stability.populations.population import Population


def load_population(module: str, options: Mapping[str, Any]) -> tuple[Population, Dataset]:
    """Build the population with the module that the config's model names."""
    given = {key: value for key, value in options.items() if value is not None}
    kind, use_source = given.pop("kind"), given.pop("use_source", True)
    kernel, bandwidth = given.pop("kernel", "linear"), given.pop("bandwidth", None)
    if module.startswith(synthetic.__name__):
        made = synthetic.synthetic(kind)(**given)
        data = Dataset(**made.build()._asdict(), description=made.description)
    elif kind == "table":
        data = import_module(module).load_table(given)
    else:
        data = getattr(import_module(module), kind)(**given)
    population = Population(data.x, data.y, data.source if use_source else None, data.weights)
    if kernel == "rbf":
        population, bandwidth = with_rbf(population, bandwidth)
        said = f" Algorithm 1 uses an RBF kernel of bandwidth {bandwidth:.3g}."
        data = replace(data, description=data.description + said)
    return population, data


def column_report(data: Dataset) -> str:
    """Which columns of a table were used, and how."""
    lines = (f"  {use.column!r}: {use.role} ({use.treatment})" for use in data.columns)
    return "\n".join([data.description, *lines])
