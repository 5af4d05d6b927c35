"""The target, which may have two classes, and the sources' predictions in its units."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from htl_stability.data.table import columns
from htl_stability.data.table.columns import Column, checked, in_units_of, read_loosely
from htl_stability.data.table.grid import Table
from htl_stability.data.table.numbers import ERROR, gaps, matching
from htl_stability.data.table.problems import column_fault, quoted, refuse
from htl_stability.populations.dataset import Classes

# The analysis takes eighth powers of residuals, which must neither overflow nor vanish.
LARGEST_VALUE, SMALLEST_TARGET = 1e30, 1e-30
LABELS, PROBABILITIES = "two classes", "probabilities, mapped onto the target's two values"
NEGATION = r"(?i)(no|non|not|nein|nee|neg|negative)\b"


class Target(NamedTuple):
    column: Column
    classes: Classes | None = None


def read_target(cells: pd.Series, table: Table) -> Target:
    """Of two words the later in the alphabet is positive, unless it is a negation."""
    column, positive = read_loosely(cells, table), table.spec.get("positive")
    if (broken := matching(cells, ERROR)).any():  # #N/A is a missing label, if the row has values
        empty = np.all([gaps(other) for other in table.columns], axis=0)
        refuse(cells, broken & (empty | matching(cells, "[!?]$")), "is an error cell. Correct it.")
    words = [] if column.values.count() else list(filter(None, _words(cells, table).cat.categories))
    words.sort(key=lambda word: (word == positive, not re.match(NEGATION, word)))
    if len(words) == 2 and words[0].casefold() != words[1].casefold():
        column = _labels(cells, table, words[0], words[1])
    elif words:
        held = ", ".join(map(quoted, words[:4])) + ", ..." * (len(words) > 4)
        raise column_fault(cells, f"holds {held}. A target is numbers, or one of two words.")
    else:
        column = checked(column, cells, LARGEST_VALUE)
    y, classes = column.values, None
    if 0 < y.abs().max() < SMALLEST_TARGET:
        raise column_fault(cells, f"every value is within ±{SMALLEST_TARGET:g}. Use smaller units.")
    if y.nunique() == 2:
        low, high = words or [str(cells[i]).removesuffix(".0") for i in (y.idxmin(), y.idxmax())]
        classes = Classes(low, high, float(y.min()), float(y.max()))
    if positive not in (None, classes and classes.positive):
        raise column_fault(cells, "`positive` must be one of the target's two words.")
    return Target(column, classes)


def read_as(target: Target, cells: pd.Series, table: Table) -> Column:
    """Predictions of `target`, or a second file's values of it."""
    column = read_loosely(cells, table)
    if target.classes and target.column.kind == LABELS and not column.values.count():
        return _labels(cells, table, target.classes.negative, target.classes.positive)
    column = checked(column, cells, LARGEST_VALUE)
    is_measured = target.column.values.count() and not target.classes
    return in_units_of(target.column, column, cells) if is_measured else column


def read_source(target: Target, cells: pd.Series, table: Table, like: Column | None) -> Column:
    """Probabilities are evident beside labels ±1 or 1 and 2. Beside 0 and 1 they need no map."""
    refuse(cells, matching(cells, ERROR), "is an error cell. A source must predict every row.")
    refuse(cells, gaps(cells), "is missing. A source must predict every row: fill it in.")
    column = read_as(target, cells, table)
    if target.classes:
        low, high, outside = *target.classes[2:], ~column.values.between(0, 1)
        evident = (low, high) in ((-1, 1), (1, 2)) and not outside.any() and np.ptp(column.values)
        if like.kind == PROBABILITIES if like else table.spec.get("probabilities", evident):
            refuse(cells, outside, "is no probability, which is from 0 to 1.")
            return Column(low + column.values * (high - low), PROBABILITIES)
    return column


def _words(cells: pd.Series, table: Table) -> pd.Series:
    return columns.read_categories(cells, table, columns.WORDS).values


def _labels(cells: pd.Series, table: Table, negative: str, positive: str) -> Column:
    words, codes = _words(cells, table), {"": np.nan, negative: 0, positive: 1}
    refuse(cells, ~words.isin(codes), f"is neither {negative!r} nor {positive!r}.")
    return Column(words.astype(object).map(codes).astype(float), LABELS)
