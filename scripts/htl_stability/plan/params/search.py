"""One search for counterexamples."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Params:
    env = "numerics"
    m: int
    points: int
    evaluations: int
    seed: int
    conjectures: str | None
