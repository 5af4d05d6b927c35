"""Synthetic populations, one a file. docs/theory.md says which exponent each one shows.

Each is a dataclass with a `description`, its `shape` and `build`. Its fields are its keys in the
config, and a list can sweep any but `seed`. A field `lam` is no key: it ties the population to λ.
The config reads these classes, so they import NumPy only when they build.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from htl_stability import limits

if TYPE_CHECKING:
    import numpy as np


class Between(NamedTuple):
    """The values that the config allows for a field."""

    least: float
    most: float | None = None


Rows = Annotated[int, Between(1, 10**6)]
Dimension = Annotated[int, Between(1, limits.FEATURES)]
"""In the config it may also be 1/lambda."""
Seed = Annotated[int, Between(0)]


class Points(NamedTuple):
    """The arguments of a `Population`."""

    x: "np.ndarray"
    y: "np.ndarray"
    source: "np.ndarray"
    weights: "np.ndarray | None" = None


def unit_vectors(rng: "np.random.Generator", count: int, dimension: int) -> "np.ndarray":
    vectors = rng.standard_normal((count, dimension))
    return vectors / (vectors**2).sum(axis=1, keepdims=True) ** 0.5


def synthetic(kind: str) -> Any:
    """The class of a kind: `rare_errors` is `RareErrors`, in the file of that name."""
    return getattr(import_module(f"{__name__}.{kind}"), kind.title().replace("_", ""))
