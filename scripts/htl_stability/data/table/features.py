"""What each feature column is (numbers, categories or row labels), and its encoding."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from htl_stability.data.table.grid import Table
from htl_stability.data.table.limits import LARGEST_FEATURE, SMALLEST_SPREAD, check_size
from htl_stability.data.table.numbers import DATE, MISSING, NumberReader, matching, missing_message
from htl_stability.data.table.problems import quoted
from htl_stability.data.table.roles import is_unnamed, loose

# 12%, $5, 3 kg or 1.5kg, but not 4wd or 1st.
QUANTITY = (
    r"^[-+−(]*([$€£¥] ?-?\d[\d.,' ]*|\d[\d.,' ]*\pZ?[%$€£¥]|\d[\d.,]*( |[.,]\d+)\pL{1,3})\)?$"
)
IDENTIFIER_NAME = r"(?i:(.*[\s_.-])?id)|.*[a-z]I[dD]"
COUNTER_NAMES = {"index", "idx", "level0", "row", "rownumber", "rowid", "no", "nr", "#"}
OR_IGNORE = " To leave the column out, add it to `ignore`."
OR_CATEGORICAL = " If the column holds categories, add it to `categorical`."
ALIKE = (
    "differ only by case, spacing or a full stop. Spell them alike, or add the column to "
    "`categorical` to keep them apart."
)


@dataclass(frozen=True)
class Feature:
    """A column of numbers, or of positions in `levels`."""

    values: np.ndarray
    levels: list[str] | None = None

    @property
    def width(self) -> int:
        return 1 if self.levels is None else len(self.levels)


def read_feature(numbers: NumberReader, column: int) -> Feature | str:
    """A column as a feature, or in words why it is none. Problems are added to the table's."""
    table = numbers.table
    name, cells = table.names[column], table.columns[column]
    is_text = pa.types.is_string(cells.type)
    listed = column in table.roles.listed
    if not listed:
        if column in table.index:
            return "row index"
        if _is_empty(cells):
            return "empty, dropped"
        if is_unnamed(name):
            return _unnamed(table, column)
    if not is_text and not pa.types.is_floating(cells.type):
        table.problems.add(f"holds {cells.type}, not numbers or text.{OR_IGNORE}", column=name)
        return "unreadable"
    if column in table.roles.categorical:
        return _categories(numbers, column)

    values = numbers.parse(column)
    unread = np.isnan(values)
    if is_text and unread.any():
        words = unread & ~matching(cells, MISSING)
        if words.sum() > (~unread).sum():
            return _text_feature(table, column, ~unread)
    fix = OR_CATEGORICAL if is_text and unread.any() and words.any() else OR_IGNORE
    numbers.report(column, values, LARGEST_FEATURE, fix)
    if not (np.abs(values) <= LARGEST_FEATURE).all():
        return "unreadable"
    if not listed and _labels_rows(name, values):
        return "row index"
    if 0 < np.ptp(values) < SMALLEST_SPREAD:
        table.problems.add(
            f"varies by less than {SMALLEST_SPREAD:g}. Use smaller units.{OR_IGNORE}", column=name
        )
    return Feature(values)


def counts_rows(values: np.ndarray) -> bool:
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def look_alikes(levels: list[str]) -> tuple[int, int] | None:
    """The positions of two levels that are probably one, spelled in two ways."""
    seen: dict[str, int] = {}
    for code, level in enumerate(levels):
        letters = unicodedata.normalize("NFKC", level).casefold()
        key = "".join(c for c in letters if c.isprintable() and c != " ").rstrip(".")
        if seen.setdefault(key, code) != code:
            return seen[key], code
    return None


def encode(features: dict[str, Feature], rows: int, file: str) -> np.ndarray:
    """The features side by side, with a column for each level of a categorical one."""
    width = sum(feature.width for feature in features.values())
    widest = max(features, key=lambda name: features[name].width, default="")
    note = ""
    if width > len(features):
        note = f" after one-hot encoding ({features[widest].width:,} from {quoted(widest)})"
    check_size(file, rows, width, note)
    x = np.zeros((rows, width))
    start = 0
    for feature in features.values():
        if feature.levels is None:
            x[:, start] = feature.values
        else:
            x[np.arange(rows), start + feature.values] = 1
        start += feature.width
    return x


def _is_empty(cells: pa.ChunkedArray) -> bool:
    if pa.types.is_string(cells.type):
        return pc.all(pc.equal(cells, "")).as_py()
    return pc.all(pc.is_null(cells, nan_is_null=True)).as_py()


def _labels_rows(name: str, values: np.ndarray) -> bool:
    if re.fullmatch(IDENTIFIER_NAME, name):
        return bool((values % 1 == 0).all()) and len(np.unique(values)) == len(values)
    return loose(name) in COUNTER_NAMES and counts_rows(values)


def _unnamed(table: Table, column: int) -> str:
    """pandas and R save the row labels first, under no name. Anything else needs a name."""
    cells = table.columns[column]
    if pa.types.is_string(cells.type):
        fractions = matching(cells, r"^-?\d*[.,]\d*[1-9]").any()
    else:
        fractions = pa.types.is_floating(cells.type) and (cells.to_numpy() % 1 != 0).any()
    leading = all(map(is_unnamed, table.names[:column])) or table.names[column] == "Unnamed: 0"
    if leading and not fractions:
        return "row index"
    first = next(i for i in range(len(cells)) if table.cell(column, i))
    table.problems.add(
        f"column {column + 1} holds {quoted(table.cell(column, first))} but has no name. "
        "Name it, delete it, or list the columns to use under `features`.",
        row=table.rows[first],
    )
    return "unreadable"


def _categories(numbers: NumberReader, column: int) -> Feature:
    """A column listed under `categorical`. Numbers go by value, so that 2 and 2.0 are one level."""
    table = numbers.table
    cells = table.columns[column]
    values = numbers.parse(column)
    if not pa.types.is_string(cells.type):
        numbers.report(column, values, np.inf)
    elif np.isnan(values).any():
        table.problems.add_rows(
            matching(cells, "^$"), table.rows, table.names[column], lambda _: missing_message("")
        )
        return _one_hot(cells)
    levels, codes = np.unique(values, return_inverse=True)
    return Feature(codes, [repr(level).removesuffix(".0") for level in levels.tolist()])


def _one_hot(cells: pa.ChunkedArray) -> Feature:
    spellings = cells.unique()
    tidy = [unicodedata.normalize("NFC", " ".join(s.split())) for s in spellings.to_pylist()]
    levels = sorted(set(tidy), key=lambda level: (level.casefold(), level))
    code = {level: position for position, level in enumerate(levels)}
    codes = np.array([code[level] for level in tidy])
    return Feature(codes[pc.index_in(cells, spellings).to_numpy()], levels)


def _text_feature(table: Table, column: int, numeric: np.ndarray) -> Feature | str:
    """A column that is mostly words, one-hot encoded unless it may be something else."""
    name, cells, rows = table.names[column], table.columns[column], table.rows
    feature = _one_hot(cells)
    levels = feature.levels or []
    if len(levels) == 1 and not matching(cells[:1], MISSING)[0]:
        return feature

    def refuse(position: int, reason: str) -> str:
        text = quoted(table.cell(column, position))
        table.problems.add(f"{text} {reason}{OR_CATEGORICAL}", row=rows[position], column=name)
        return "unreadable"

    if (dates := matching(cells, DATE)).mean() >= 0.5:
        return refuse(int(dates.argmax()), f"is a date or time. Turn it into a number.{OR_IGNORE}")
    if (quantities := matching(cells, QUANTITY)).mean() >= 0.5:
        return refuse(int(quantities.argmax()), "is a number with a unit. Remove the unit.")
    if len(levels) == len(rows) > 4 or len(levels) > max(20, len(rows) / 2):
        return refuse(
            0,
            f"looks like an identifier: the column has {len(levels):,} different values in "
            f"{len(rows):,} rows.{OR_IGNORE}",
        )
    if numeric.any():
        return refuse(int(numeric.argmax()), "is a number in a column of words. Correct it.")

    def explain(position: int) -> str:
        text = table.cell(column, position)
        as_level = " If it is a category, add the column to `categorical`."
        return missing_message(text) + (as_level if text else OR_IGNORE)

    table.problems.add_rows(matching(cells, MISSING), rows, name, explain)
    if alike := look_alikes(levels):
        rare, common = sorted(alike, key=lambda code: np.sum(feature.values == code))
        table.problems.add(
            f"{quoted(levels[rare])} and {quoted(levels[common])} {ALIKE}",
            row=rows[np.argmax(feature.values == rare)],
            column=name,
        )
    return feature
