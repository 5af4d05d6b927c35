"""Cells to take to their precision, or to enumerate."""

from dataclasses import dataclass, field

from htl_stability.plan.params.simulate import Sampling


@dataclass(frozen=True)
class Goal:
    """What is wanted of one population and m."""

    sampling: Sampling
    cell: str
    """The digest of its replicates, and their name in every bundle."""
    precision: float | None
    most: int
    """Plain replicates, or multisets. Without a precision it gets them all."""
    least: int
    """The plain replicates that figures need."""


@dataclass(frozen=True)
class Params:
    env = "numerics"
    goals: list[Goal]
    finished: dict[str, list[str]] = field(default_factory=dict, compare=False)
    """For each cell, earlier bundles to copy replicates from. They change only the time taken."""
