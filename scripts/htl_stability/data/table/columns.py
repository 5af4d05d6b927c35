"""What a column holds: numbers, amounts, dates, categories or row labels."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from htl_stability.data.table.dates import parse_times
from htl_stability.data.table.grid import Table
from htl_stability.data.table.numbers import (
    CURRENCIES,
    ERROR,
    NESTED,
    NUMBER,
    UNCOMPUTED,
    gaps,
    matching,
    parse_numbers,
)
from htl_stability.data.table.problems import Fix, column_fault, quoted, refuse
from htl_stability.data.table.roles import is_unnamed, loose

NUMERIC, PER_CENT, AMOUNTS = "numeric", "per cent, as fractions", "amounts in "
WORDS, CODES = "words", "codes"  # the kinds of category: found, and listed under `categorical`
LARGEST_FEATURE, SMALLEST_SPREAD = 1e100, 1e-100  # scaling takes squares
IDENTIFIER_NAME = r"(?i:(.*[\s_.-])?id)|.*[a-z]I[dD]"
COUNTER_NAMES = {"index", "idx", "level0", "row", "rownumber", "rowid", "no", "nr", "#"}


class Column(NamedTuple):
    values: pd.Series  # floats with NaN in the gaps, or categories with "" for them
    kind: str
    date_order: str | None = None


def read_feature(table: Table, position: int) -> Column | str:
    """A column as a feature, or in words why it is none."""
    cells, listed = table.columns[position], position in table.roles.listed
    if (name := str(cells.name)) in table.labels and not listed:
        return "row index"
    if position in table.roles.categorical:
        return read_categories(cells, table, CODES)
    if gaps(cells.head(100)).all() and gaps(cells).all():
        refuse(cells, matching(cells, ERROR), "is an error cell, and the column has no values.")
        return "empty, dropped"
    if is_unnamed(name) and not listed:
        # pandas and R save the row labels first, under no name. Anything else needs a name.
        leading = name == "Unnamed: 0" or all(is_unnamed(c.name) for c in table.columns[:position])
        if not leading or matching(cells.astype("str"), r"^-?\d*[.,]\d*[1-9]").any():
            fix = "Name it, delete it, or list the columns to use under `features`."
            refuse(cells, ~gaps(cells), f"is in column {position + 1}, which has no name. {fix}")
        return "row index"
    column = read_loosely(cells, table)
    is_time = column.kind not in (NUMERIC, AMOUNTS)
    if not is_time and len(_strays(cells, column.values)) > column.values.count():
        return _read_words(cells, table, column.values.notna())
    few = cells.head(1000).nunique() <= min(10, len(cells) / 2)
    column = checked(column, cells, LARGEST_FEATURE, Fix("categorical", [name]) if few else None)
    if 0 < column.values.max() - column.values.min() < SMALLEST_SPREAD:
        raise column_fault(cells, f"varies by less than {SMALLEST_SPREAD:g}. Use smaller units.")
    if re.fullmatch(IDENTIFIER_NAME, name):
        labels_rows = (column.values % 1 == 0).all() and column.values.is_unique
    else:
        labels_rows = loose(name) in COUNTER_NAMES and counts_rows(column.values)
    return "row index" if labels_rows and not listed else column


def read_like(model: Column, cells: pd.Series, table: Table) -> Column:
    """A second file's column, read as the first file's `model` was."""
    if model.kind not in (WORDS, CODES):
        order = None if model.date_order == "ymd" else model.date_order  # typed dates print as ymd
        column = checked(read_loosely(cells, table, order), cells, LARGEST_FEATURE)
        return in_units_of(model, column, cells)
    column, known = read_categories(cells, table, model.kind), list(model.values.cat.categories)
    if model.kind == CODES:  # 007 stays 007 if it is that in the first file
        text = column.values.astype("str").mask(cells.isin(known), cells.astype("str"))
        return Column(text.astype("category"), CODES)
    alien = parse_numbers(cells, table)[0].notna() & ~column.values.isin(known)
    refuse(cells, alien, f"is a number, but the column holds words in {model.values.index.name}.")
    _refuse_look_alikes(cells, column.values, known)
    return column


def in_units_of(model: Column, column: Column, cells: pd.Series) -> Column:
    """`column`, unless its units differ. A plain number passes for an amount, not for per cent."""
    kinds = {column.kind, model.kind} - {NUMERIC}
    if column.kind != model.kind and not (len(kinds) == 1 and kinds.pop().startswith(AMOUNTS)):
        other = f"{quoted(model.values.name)} in {model.values.index.name} is read as {model.kind}"
        refuse(cells, column.values.notna(), f"is read as {column.kind}, but {other}.")
    return column


def read_loosely(cells: pd.Series, table: Table, date_order: str | None = None) -> Column:
    """Numbers, or else dates or times, with NaN for each cell that is none."""
    _refuse_placeholders(cells)
    values, signed = parse_numbers(cells, table)
    text, date_order = _strays(cells, values), date_order or table.spec.get("date_order")
    marked = matching(text, "|".join(NUMBER.values()))
    if 2 * marked.sum() > len(text):
        refuse(text, marked, "has the wrong decimal mark. Use one throughout, and check `decimal`.")
    if len(text) > values.count() and (times := parse_times(text, date_order)):
        return Column(times[0].reindex(cells.index).rename(cells.name), *times[1:])
    return Column(values, AMOUNTS if signed else NUMERIC)


def checked(column: Column, cells: pd.Series, largest: float, fix: Fix | None = None) -> Column:
    """`column`, unless one of its cells is neither a usable number nor a gap."""
    values, kind, _ = column
    stray = _strays(cells, values)
    refuse(cells, np.isinf(values), "is infinite. Correct it, or leave the cell empty.")
    refuse(cells, values.abs() > largest, f"is beyond ±{largest:g}. Use larger units.")
    if kind not in (NUMERIC, AMOUNTS):
        refuse(stray, stray.notna(), "is not a date or time in the form of the rest.", fix)
    notes = "Correct it, or delete the row if it holds units or notes."
    refuse(stray, stray.notna(), f"is not a number. {notes}", fix)
    if kind != AMOUNTS:
        return column
    signs = (cells := cells[values.notna()]).str.replace(f"[^%A-Z{CURRENCIES}]", "", regex=True)
    sign = signs.mode().iloc[0]
    refuse(cells, signs != sign, "differs from the rest in its currency or per cent sign.")
    return Column(values / 100, PER_CENT) if sign == "%" else Column(values, AMOUNTS + sign)


def read_categories(cells: pd.Series, table: Table, kind: str) -> Column:
    """Levels in sorted order. Codes that are numbers go by value, so 2 and 2.0 are one level."""
    _refuse_placeholders(cells)
    if kind == CODES or cells.dtype == float:
        numbers, _ = parse_numbers(cells, table)
        if _strays(cells, numbers).empty:
            levels = {n: repr(n + 0).removesuffix(".0") for n in sorted(set(numbers.dropna()))}
            text = numbers.map(levels).fillna("")
            return Column(text.astype(pd.CategoricalDtype(["", *levels.values()])), kind)
    tidy = {s: unicodedata.normalize("NFC", " ".join(s.split())) for s in cells.unique()}
    text = cells.map(tidy).mask(gaps(cells) & (kind == WORDS), "")
    order = sorted(text.unique(), key=lambda level: (level.casefold(), level))
    return Column(text.astype(pd.CategoricalDtype(order)), kind)


def counts_rows(values: pd.Series) -> bool:
    return values.iloc[0] in (0, 1) and bool((np.diff(values) == 1).all())


def is_identifier(levels: int, rows: int) -> bool:
    """Whether text has so many different values that it names rows, and sorts none into kinds."""
    return levels == rows > 4 or levels > max(20, rows / 2)


def _strays(cells: pd.Series, values: pd.Series) -> pd.Series:
    """The cells that gave no value and are no gaps."""
    return (unread := cells[values.isna()])[~gaps(unread)] if values.hasnans else cells.iloc[:0]


def _read_words(cells: pd.Series, table: Table, numeric: pd.Series) -> Column:
    """A column that is mostly words, unless it may be something else."""
    column, keep = read_categories(cells, table, WORDS), Fix("categorical", [str(cells.name)])
    if is_identifier(levels := column.values.nunique(), len(cells)):
        count = f"{levels:,} different values in {len(cells):,} rows"
        raise column_fault(cells, f"looks like an identifier, with {count}.")
    lone = numeric & ~cells.duplicated(keep=False)
    reason = "is a number in a column of words. Correct it, or add the column to `categorical`."
    refuse(cells, lone, reason, keep)
    _refuse_look_alikes(cells, column.values)
    return column


def _refuse_placeholders(cells: pd.Series) -> None:
    if cells.isin([UNCOMPUTED, NESTED]).any():
        fix = "Open the workbook in a spreadsheet, recalculate it and save it."
        refuse(cells, cells == UNCOMPUTED, f"is a formula with no computed value. {fix}")
        raise column_fault(cells, "holds lists or records, not numbers or text.")


def _refuse_look_alikes(cells: pd.Series, values: pd.Series, known: Sequence[str] = ()) -> None:
    """Refuse the rarer of two levels that are probably one, spelled in two ways."""
    seen: dict[str, str] = {}
    for level in filter(None, [*known, *values.value_counts().index]):
        letters = unicodedata.normalize("NFKC", level).casefold()
        key = "".join(c for c in letters if c.isprintable() and c != " ").rstrip(".")
        if seen.setdefault(key, level) != level:
            reason = (
                f"and {quoted(seen[key])} differ only by case, spacing or a full stop. Spell them "
                "alike, or add the column to `categorical` to keep them apart."
            )
            refuse(cells, values == level, reason, Fix("categorical", [str(cells.name)]))
