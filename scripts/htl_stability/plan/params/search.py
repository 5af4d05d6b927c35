"""One search for counterexamples, and what it hands on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Params:
    env = "numerics"
    m: int
    points: int
    evaluations: int
    seed: int
    conjectures: str | None


@dataclass(frozen=True)
class Found:
    """The best case against one claim in one regime, out of so many `cases`."""

    claim: str
    regime: str
    ratio: float
    refutes: bool
    cases: int
    m: int
    lam: float
    clip: float
    x: list[list[float]]
    y: list[float]
    weights: list[float]
