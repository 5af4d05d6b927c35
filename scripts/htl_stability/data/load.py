"""From a population's settings to its data."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from htl_stability.data.dataset import Dataset


def load(module: str, settings: Mapping[str, Any]) -> Dataset:
    """Call the function of `module` that is named for the population's kind."""
    home = import_module(module)
    if settings["kind"] == "table":
        return home.load_table(settings)
    return getattr(home, settings["kind"])(**{k: v for k, v in settings.items() if k != "kind"})
