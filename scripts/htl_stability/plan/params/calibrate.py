"""An experiment on whose samples V̂ and the intervals are measured."""

from dataclasses import dataclass

from htl_stability.plan.params.simulate import Sampling


@dataclass(frozen=True)
class Calibration:
    sampling: Sampling
    steps: list[int]
    """The numbers of replicates a stratum at which it may stop."""


@dataclass(frozen=True)
class Params:
    env = "numerics"
    calibrations: list[Calibration]
    """In the order of the experiment's cells."""
    delta: float
