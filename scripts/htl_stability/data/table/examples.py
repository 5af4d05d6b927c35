"""A file's checked values by role, before encoding and scaling."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from htl_stability.data.table import columns, targets
from htl_stability.data.table.columns import Column
from htl_stability.data.table.files import read_table
from htl_stability.data.table.grid import Table
from htl_stability.data.table.problems import Fix, TableError, column_fault, refuse
from htl_stability.data.table.targets import Target
from htl_stability.data.table.totals import check_totals


@dataclass
class Examples:
    """Every row of a file, with or without a target."""

    table: Table
    target: Target
    sources: list[Column] = field(default_factory=list)
    weights: np.ndarray | None = None  # of the rows with a target
    groups: np.ndarray | None = None  # likewise
    features: dict[str, Column] = field(default_factory=dict)
    unused: dict[int, str] = field(default_factory=dict)  # why, by position in the file

    @property
    def known(self) -> np.ndarray:
        """A mask of the rows that have a target."""
        return self.target.column.values.notna().to_numpy()

    @property
    def y(self) -> np.ndarray:
        return self.target.column.values.to_numpy()[self.known]

    def rows(self, chosen: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
        """The features and the sources' predictions of the `chosen` rows."""
        features = {name: column.values for name, column in self.features.items()}
        sources = pd.DataFrame(dict(enumerate(s.values for s in self.sources)), self.table.rows)
        frame = pd.DataFrame(features, self.table.rows, copy=False)
        return frame[chosen], sources.to_numpy(float)[chosen]


def read_examples(spec: Mapping[str, Any], like: Examples | None = None) -> Examples:
    """Read a table, or a second one `like` the first. One refusal names every column at fault."""
    table = read_table({key: value for key, value in spec.items() if value is not None})
    roles, faults = table.roles, table.faults
    found = Examples(table, Target(Column(pd.Series(np.nan, table.rows), columns.NUMERIC)))
    for cells in (table.columns[i] for i in roles.target):
        with faults.noting():
            if like:
                found.target = Target(targets.read_as(like.target, cells, table))
            else:
                found.target = targets.read_target(cells, table)
    for i, cells in enumerate(table.columns[i] for i in roles.source):
        with faults.noting():
            model = like.sources[i] if like else None
            found.sources.append(targets.read_source((like or found).target, cells, table, model))
    for cells in (table.columns[i][found.known] for i in roles.weight):
        with faults.noting():
            found.weights = _read_weights(cells, table)
    for cells in (table.columns[i][found.known] for i in roles.group):
        with faults.noting():
            group = columns.read_categories(cells, table, columns.WORDS).values
            alone = -1 - np.arange(len(cells))  # a row with a gap shares nothing
            found.groups = pd.factorize(np.where(group == "", alone, group.cat.codes))[0]
    names = list(like.features) if like else [str(table.columns[i].name) for i in roles.features]
    for i, name in zip(roles.features, names, strict=True):
        with faults.noting(Fix("ignore", [name]) if name else None):
            if like:
                found.features[name] = columns.read_like(
                    like.features[name], table.columns[i], table
                )
            elif isinstance(feature := columns.read_feature(table, i), str):
                found.unused[i] = feature
            else:
                found.features[name] = feature
    faults.raise_any()
    if roles.target:
        if len(found.y) < 2:
            raise TableError(f"{table.rows.name}: needs at least 2 rows with a target.")
        frame, _ = found.rows(found.known)
        numeric = {*frame.select_dtypes(float), table.columns[roles.target[0]].name}
        labels = [cells[found.known] for cells in table.columns if cells.name not in numeric]
        check_totals(found.y, frame, labels)
    return found


def _read_weights(cells: pd.Series, table: Table) -> np.ndarray:
    weights = columns.checked(
        columns.read_loosely(cells, table), cells, targets.LARGEST_VALUE
    ).values
    refuse(cells, ~(weights >= 0), "is not a `weight` of 0 or more.")
    if len(weights) and not weights.any():
        raise column_fault(cells, "every `weight` is zero. At least one must be positive.")
    return weights.to_numpy(copy=True)
