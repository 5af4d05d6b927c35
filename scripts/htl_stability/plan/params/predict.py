"""A table with rows to predict."""

from dataclasses import dataclass
from typing import Any

from htl_stability.cache.job import Bundle


@dataclass(frozen=True)
class Params:
    env = "data"
    name: str
    population: Bundle
    options: dict[str, Any]
    """The table's keys in the config."""
    delta: float
