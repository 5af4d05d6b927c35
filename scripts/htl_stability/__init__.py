"""Stability and leave-one-out error of hypothesis transfer learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .engine.simulation import Trials, simulate
    from .learning.model import Model, fit
    from .learning.transfer.estimator import TransferRidge
    from .populations.population import Population

__all__ = ["Model", "Population", "TransferRidge", "Trials", "fit", "simulate"]

HOMES = {
    "Model": "learning.model",
    "fit": "learning.model",
    "TransferRidge": "learning.transfer.estimator",
    "Population": "populations.population",
    "Trials": "engine.simulation",
    "simulate": "engine.simulation",
}
"""The module that defines each public name."""


def __getattr__(name: str) -> Any:
    """Import on first use: the Snakefile and most jobs need none of these."""
    if name not in HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{HOMES[name]}"), name)
