"""One figure to draw."""

from dataclasses import dataclass
from typing import Any

from htl_stability.cache.job import Bundle
from htl_stability.plan.params.shared import Experiment


@dataclass(frozen=True)
class Params:
    env = "figures"
    name: str
    kind: str
    experiments: list[Experiment]
    held: list[dict[str, Any]]
    """For each experiment, the value of each axis that the figure holds fixed."""
    constructed: Bundle | None
    note: str | None
    style: dict[str, float]
    """The config's style keys, but for `formats`."""
    formats: list[str]
