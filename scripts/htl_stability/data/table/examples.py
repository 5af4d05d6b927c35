"""A file's checked values by role, before encoding and scaling."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from htl_stability.data.table import columns
from htl_stability.data.table.columns import WORDS, Column, checked, read_categories, read_loosely
from htl_stability.data.table.files import read_table
from htl_stability.data.table.grid import Table
from htl_stability.data.table.numbers import ERROR, gaps, matching
from htl_stability.data.table.problems import Fix, TableError, column_fault, refuse
from htl_stability.data.table.totals import check_totals
from htl_stability.populations.dataset import Classes

# The analysis takes eighth powers of residuals, which must neither overflow nor vanish.
LARGEST_VALUE, SMALLEST_TARGET = 1e30, 1e-30
LABELS, PROBABILITIES = "two classes", "probabilities, mapped onto the target's two values"
NEGATION = r"(?i)(no|non|not|nein|nee|neg|negative)\b"


@dataclass
class Examples:
    """Every row of a file, with or without a target."""

    table: Table
    target: Column
    classes: Classes | None = None
    sources: list[Column] = field(default_factory=list)
    weights: pd.Series | None = None
    features: dict[str, Column] = field(default_factory=dict)
    unused: dict[int, str] = field(default_factory=dict)  # why, by position in the file

    @property
    def known(self) -> np.ndarray:
        """A mask of the rows that have a target."""
        return self.target.values.notna().to_numpy()

    @property
    def frame(self) -> pd.DataFrame:
        values = {name: column.values for name, column in self.features.items()}
        return pd.DataFrame(values, self.table.rows, copy=False)


def read_examples(spec: Mapping[str, Any], like: Examples | None = None) -> Examples:
    """Read a table, or a second one `like` the first. One refusal names every column at fault."""
    table = read_table(spec)
    roles, faults = table.roles, table.faults
    found = Examples(table, Column(pd.Series(np.nan, table.rows), columns.NUMERIC))
    for cells in (table.columns[i] for i in roles.target):
        with faults.noting():
            found.target, found.classes = _read_target(cells, table, spec, like)
    for i, cells in enumerate(table.columns[i] for i in roles.source):
        with faults.noting():
            model = like.sources[i] if like else None
            found.sources.append(_read_source(cells, like or found, table, spec, model))
    for cells in (table.columns[i] for i in roles.weight):
        with faults.noting():
            found.weights = checked(read_loosely(cells, table, spec), cells, LARGEST_VALUE).values
            weights = found.weights[found.known]
            refuse(cells[found.known], ~(weights >= 0), "is not a `weight` of 0 or more.")
            if len(weights) and not weights.any():
                raise column_fault(cells, "every `weight` is zero. At least one must be positive.")
    names = list(like.features) if like else [str(table.columns[i].name) for i in roles.features]
    for position, name in zip(roles.features, names, strict=True):
        with faults.noting(Fix("ignore", [name]) if name else None):
            if like:
                cells = table.columns[position]
                found.features[name] = columns.read_like(like.features[name], cells, table, spec)
            elif isinstance(feature := columns.read_feature(table, position, spec), str):
                found.unused[position] = feature
            else:
                found.features[name] = feature
    if roles.target and not faults:
        if (count := found.known.sum()) < 2:
            raise TableError(
                f"{table.rows.name}: needs at least 2 rows with a target, not {count}."
            )
        known = found.known if count < len(table.rows) else slice(None)
        features = [column.values[known] for column in found.features.values()]
        labels = [cells[known] for i, cells in enumerate(table.columns) if i not in roles.target]
        check_totals(labels, found.target.values[known], features)
    faults.raise_any()
    return found


def _read_target(
    cells: pd.Series, table: Table, spec: Mapping[str, Any], like: Examples | None
) -> tuple[Column, Classes | None]:
    column = read_loosely(cells, table, spec)
    if like and like.target.kind == LABELS:
        return _read_labels(cells, like.classes), like.classes
    if not column.values.count() and not like:
        words = [word for word in read_categories(cells, WORDS).values.cat.categories if word]
        words.sort(key=lambda word: (word == spec.get("positive"), not re.match(NEGATION, word)))
        if len(words) == 2 and words[0].casefold() != words[1].casefold():
            column = _read_labels(cells, Classes(words[0], words[1], 0, 1))
    if column.kind != LABELS:
        column = checked(column, cells, LARGEST_VALUE)
    if like:
        columns.check_same_kind(column, like.target, cells)
    if (broken := matching(cells, ERROR)).any():  # #N/A is a missing label, if the row has values
        empty = np.all([gaps(other) for other in table.columns], axis=0)
        refuse(cells, broken & (empty | matching(cells, "[!?]$")), "is an error cell. Correct it.")
    y = column.values
    if 0 < y.abs().max() < SMALLEST_TARGET:
        raise column_fault(cells, f"every value is within ±{SMALLEST_TARGET:g}. Use smaller units.")
    classes = None
    if y.nunique() == 2:
        low, high = (str(cells[i]).removesuffix(".0") for i in (y.idxmin(), y.idxmax()))
        classes = Classes(low, high, float(y.min()), float(y.max()))
    if spec.get("positive") not in (None, classes and classes.positive):
        raise column_fault(cells, "`positive` must be one of the target's two words.")
    return column, classes


def _read_labels(cells: pd.Series, classes: Classes | None) -> Column:
    assert classes is not None
    words = read_categories(cells, WORDS).values
    codes = {" ".join(classes.negative.split()): 0.0, " ".join(classes.positive.split()): 1.0}
    refuse(cells, ~words.isin(["", *codes]), f"is neither {' nor '.join(map(repr, codes))}.")
    return Column(words.astype(object).map(codes).astype(float), LABELS)


def _read_source(
    cells: pd.Series, first: Examples, table: Table, spec: Mapping[str, Any], model: Column | None
) -> Column:
    """A source's predictions in the units of the first file's target."""
    refuse(cells, matching(cells, ERROR), "is an error cell. A source must predict every row.")
    refuse(cells, gaps(cells), "is missing. A source must predict every row: fill it in.")
    column, classes = read_loosely(cells, table, spec), first.classes
    if first.target.kind == LABELS and not column.values.count():
        return _read_labels(cells, classes)
    column = checked(column, cells, LARGEST_VALUE)
    if classes is None:
        if first.known.any():
            columns.check_same_kind(column, first.target, cells)
        return column
    outside = ~column.values.between(0, 1)
    evident = classes[2:] in ((-1, 1), (1, 2)) and not outside.any() and column.values.nunique() > 1
    if model.kind == PROBABILITIES if model else spec.get("probabilities", evident):
        refuse(cells, outside, "is no probability, which is from 0 to 1.")
        return Column(classes.low + column.values * (classes.high - classes.low), PROBABILITIES)
    return column
