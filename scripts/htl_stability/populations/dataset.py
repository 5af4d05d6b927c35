"""What every kind of population is loaded as."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np


class ColumnUse(NamedTuple):
    """What became of one column of a user's table."""

    column: str
    role: str  # target, source, weight, feature or unused
    treatment: str


@dataclass(frozen=True)
class Dataset:
    """Points in the unit ball with targets and the source's predictions, and their origin."""

    x: np.ndarray
    y: np.ndarray
    source: np.ndarray
    weights: np.ndarray | None = None
    description: str = ""
    columns: list[ColumnUse] = field(default_factory=list)
