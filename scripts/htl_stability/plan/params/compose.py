"""What the report is made from."""

from dataclasses import dataclass, field
from typing import Any

from htl_stability.cache.job import Bundle
from htl_stability.plan.params.shared import Experiment


@dataclass(frozen=True)
class Params:
    env = "report"
    experiments: list[Experiment]
    claims: Bundle
    figures: list[Bundle]
    predictions: dict[str, Bundle]
    provenance: dict[str, Any]
    """The content of provenance.json."""
    templates: str = field(compare=False)
    """Their folder. Their content is among the job's files."""
