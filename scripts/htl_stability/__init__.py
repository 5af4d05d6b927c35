"""Stability and leave-one-out error of hypothesis transfer learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .model import Model, fit
    from .population import Population
    from .simulation import Trials, simulate

__all__ = ["Model", "Population", "Trials", "fit", "simulate"]

HOMES = {
    "Model": "model",
    "fit": "model",
    "Population": "population",
    "Trials": "simulation",
    "simulate": "simulation",
}
"""The module that defines each public name."""


def __getattr__(name: str) -> Any:
    """Import on first use: the Snakefile and most jobs need none of these."""
    if name not in HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{HOMES[name]}"), name)
