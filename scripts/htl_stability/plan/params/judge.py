"""The evidence to try the claims on."""

from dataclasses import dataclass

from htl_stability.cache.job import Bundle
from htl_stability.plan.params.shared import Experiment


@dataclass(frozen=True)
class Params:
    env = "tables"
    experiments: list[Experiment]
    constructed: Bundle
    sphere: Bundle | None
    """Planned only for a conjectured rate."""
    searches: list[Bundle]
    conjectures: str | None
    results: str
    """The results folder, which a witness's config names."""
