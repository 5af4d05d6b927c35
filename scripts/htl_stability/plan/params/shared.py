"""Parts of several stages' params."""

from dataclasses import dataclass

from htl_stability.cache.job import Bundle


@dataclass(frozen=True)
class Experiment:
    name: str
    evaluated: Bundle
    title: str | None = None
