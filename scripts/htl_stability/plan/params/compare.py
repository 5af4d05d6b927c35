"""An experiment on whose samples the learning methods are compared."""

from dataclasses import dataclass
from typing import Any

from htl_stability.plan.params.simulate import Sampling


@dataclass(frozen=True)
class Comparison:
    sampling: Sampling
    replicates: int
    swept: dict[str, Any]
    label: str


@dataclass(frozen=True)
class Params:
    env = "numerics"
    comparisons: list[Comparison]
