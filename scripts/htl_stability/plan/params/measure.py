"""An experiment's replicates to summarise."""

from dataclasses import dataclass, field
from typing import Any

from htl_stability.cache.job import Bundle
from htl_stability.plan.params.refine import Goal


@dataclass(frozen=True)
class Simulated:
    goal: Goal
    swept: dict[str, Any]
    label: str
    refined: list[Bundle] = field(default_factory=list)
    """The one bundle that holds its replicates, unless their number is fixed."""
    blocks: list[Bundle] = field(default_factory=list, compare=False)
    """Otherwise their blocks. Where those end changes nothing."""


@dataclass(frozen=True)
class Params:
    env = "tables"
    simulated: list[Simulated]
    delta: float
    kept: int
