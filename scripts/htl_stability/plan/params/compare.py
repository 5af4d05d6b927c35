"""An experiment on whose samples the learning methods are compared."""

from dataclasses import dataclass
from typing import Any

from htl_stability.cache.job import Bundle


@dataclass(frozen=True)
class Curve:
    """One population, and the samples to take from it."""

    population: Bundle
    label: str
    swept: dict[str, Any]
    drawn: list[int]
    enumerated: list[int]
    """The m at which samples are drawn, and those at which every sample is taken."""


@dataclass(frozen=True)
class Params:
    env = "numerics"
    curves: list[Curve]
    real: bool
    lambdas: list[float]
    clip: float | str
    replicates: int
    seed: int
