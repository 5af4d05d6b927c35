"""The experiments to join into tables."""

from dataclasses import dataclass

from htl_stability.plan.params.shared import Experiment


@dataclass(frozen=True)
class Params:
    env = "tables"
    experiments: list[Experiment]
