"""The sampled path on the sphere, which no config affects."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Params:
    env = "numerics"
