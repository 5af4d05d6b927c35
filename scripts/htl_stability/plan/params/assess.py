"""A real task, on all of whose rows the learning methods are compared."""

from dataclasses import dataclass

from htl_stability.cache.job import Bundle


@dataclass(frozen=True)
class Params:
    env = "numerics"
    population: Bundle
