"""An experiment's measurements, to put beside the bounds."""

from dataclasses import dataclass

from htl_stability.cache.job import Bundle


@dataclass(frozen=True)
class Params:
    env = "tables"
    measured: Bundle
    calibrated: Bundle
    compared: Bundle | None
    assessed: Bundle | None
    conjectures: str | None
