"""What every kind of population is loaded as."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np


class ColumnUse(NamedTuple):
    """What became of one column of a user's table."""

    column: str
    role: str  # target, source, weight, group, feature or unused
    treatment: str


class Classes(NamedTuple):
    """The two values of a target: as the user wrote them, and as numbers in `y`."""

    negative: str
    positive: str
    low: float  # of the negative class
    high: float


@dataclass(frozen=True)
class Task:
    """Real data as a modeller would use it: encoded and free of gaps, but not scaled."""

    features: np.ndarray  # (rows, d), where d may be 0
    feature_names: list[str]
    y: np.ndarray
    sources: np.ndarray  # (rows, k) in the units of y, where k may be 0
    source_names: list[str]
    weights: np.ndarray | None = None  # some may be 0
    groups: np.ndarray | None = None  # codes from 0; rows with one code are not independent
    dates: np.ndarray | None = None  # the first date column in days since 1970, NaN in its gaps
    date_name: str | None = None
    classes: Classes | None = None


@dataclass(frozen=True)
class NewRows:
    """Rows to predict, with the columns of their `Task`."""

    files: list[str]  # each row's file, as the config names it
    rows: np.ndarray  # its number there, as an editor or a spreadsheet shows it
    features: np.ndarray
    sources: np.ndarray
    unseen: dict[str, np.ndarray]  # for each text column, the rows whose level has no labelled row


@dataclass(frozen=True)
class Dataset:
    """Points in the unit ball with targets and the source's predictions, and their origin."""

    x: np.ndarray
    y: np.ndarray
    source: np.ndarray
    weights: np.ndarray | None = None
    description: str = ""
    columns: list[ColumnUse] = field(default_factory=list)
    task: Task | None = None  # the same rows; a synthetic population has none
    unlabelled: int = 0  # a table's further rows, which have no target
