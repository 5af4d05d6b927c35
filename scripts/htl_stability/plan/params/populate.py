"""One population to build."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Params:
    env = "data"
    kind: str
    module: str
    """Where the kind is defined."""
    options: dict[str, Any] = field(compare=False)
    """The population's keys in the config, with one value for each that is swept."""
    content: dict[str, Any]
    """Those that shape the population, with a path cut to its ending: moving a file is no edit."""
