"""An experiment's replicates to summarise."""

from dataclasses import dataclass, field
from typing import Any

from htl_stability.cache.job import Bundle
from htl_stability.plan.params.simulate import Sampling


@dataclass(frozen=True)
class Simulated:
    sampling: Sampling
    key: str
    """The digest of its blocks."""
    replicates: int
    swept: dict[str, Any]
    label: str
    blocks: list[Bundle] = field(compare=False)


@dataclass(frozen=True)
class Params:
    env = "tables"
    simulated: list[Simulated]
    delta: float
    kept: int
