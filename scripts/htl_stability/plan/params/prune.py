"""The cached work to keep."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Params:
    env = "files"
    cache: str
    kept: list[str]
