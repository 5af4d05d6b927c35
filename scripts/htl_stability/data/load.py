"""From a population's settings to the population."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from htl_stability.populations.dataset import Dataset
from htl_stability.populations.population import Population


def load_population(module: str, settings: Mapping[str, Any]) -> tuple[Population, Dataset]:
    """Call the function of `module` that is named for the population's kind."""
    home = import_module(module)
    given = {key: value for key, value in settings.items() if value is not None}
    kind, use_source = given.pop("kind"), given.pop("use_source", True)
    data = home.load_table(given) if kind == "table" else getattr(home, kind)(**given)
    return Population(data.x, data.y, data.source if use_source else None, data.weights), data


def column_report(data: Dataset) -> str:
    """Which columns of a table were used, and how."""
    lines = (f"  {use.column!r}: {use.role} ({use.treatment})" for use in data.columns)
    return "\n".join([data.description, *lines])
