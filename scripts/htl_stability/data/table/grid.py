"""From rows of cells, as in a text file or a sheet, to a header and columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median_high
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from htl_stability.data.table.problems import Problems
from htl_stability.data.table.roles import Roles, loose

HEAD_ROWS = 60  # the header must be among this many non-empty rows
CELLS_A_BATCH = 200_000


class Row(NamedTuple):
    number: int  # as an editor or a spreadsheet shows it
    cells: list[str]


class Header(NamedTuple):
    position: int  # among the non-empty rows
    has_target: bool
    words: int


@dataclass(frozen=True)
class Table:
    """The non-empty rows of a file. Columns are trimmed text, unless the format has types."""

    names: list[str]
    roles: Roles
    columns: list[pa.ChunkedArray]
    rows: np.ndarray  # the number of each row, for messages
    problems: Problems
    separator: str | None = None  # text files only
    index: frozenset[int] = frozenset()  # columns that the file itself marks as row labels

    def cell(self, column: int, position: int) -> str:
        value = self.columns[column][position].as_py()
        return "" if value is None else str(value)


def find_header(head: list[Row], target: str) -> Header:
    """The first row that names the target and is as wide as the rows below: no title is.

    Failing that, the row with the most words, so that a message can list the columns.
    """
    filled = [sum(bool(cell.strip()) for cell in row.cells) for row in head]
    words = [len({cell for cell in row.cells if _is_word(cell)}) for row in head]
    wanted = loose(target)

    def names_target(position: int) -> bool:
        return any(loose(cell) == wanted for cell in head[position].cells)

    for position in range(len(head) - 1):
        below = range(position + 1, len(head))
        fits = (
            median_high(filled[i] for i in below) < 2 * filled[position] + (filled[position] > 1)
        ) and filled[position] <= median_high(len(head[i].cells) for i in below)
        if fits and names_target(position):
            next_is_header = words[position + 1] == filled[position + 1] >= filled[position]
            if not (next_is_header and names_target(position + 1)):
                return Header(position, True, words[position])
    most = max(words, default=0)
    return Header(words.index(most) if head else 0, False, most)


def check_title(title: list[Row], header: Row, problems: Problems) -> None:
    """Refuse to skip, as a title, what looks like a row of data."""
    width = sum(bool(cell.strip()) for cell in header.cells)
    for row in title:
        cells = [cell for cell in row.cells if cell.strip()]
        if len(cells) >= width > 1 and 2 * sum(map(_is_word, cells)) < len(cells):
            problems.add(
                f"looks like data, but is above the header in row {header.number}. "
                "Move it below the header, or delete it.",
                row=row.number,
            )


def gather_columns(
    body: Iterable[Row], names: list[str], problems: Problems
) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """Trimmed text columns and row numbers. Batches keep few Python strings alive at once."""
    width = len(names)
    named = max((i + 1 for i, name in enumerate(names) if name), default=0)
    chunks: list[list[pa.Array]] = [[] for _ in names]
    numbers: list[int] = []
    batch: list[str] = []
    ragged: list[tuple[int, int]] = []

    def flush() -> None:
        cells = pc.utf8_trim_whitespace(pa.array(batch, pa.string()))
        starts = np.arange(0, len(batch), width)
        for column, parts in enumerate(chunks):
            parts.append(cells.take(starts + column))
        batch.clear()

    for number, cells in body:
        if len(cells) != width:
            if len(cells) < named or any(map(str.strip, cells[width:])):
                ragged.append((number, len(cells)))
                continue
            cells = (cells + [""] * width)[:width]
        numbers.append(number)
        batch += cells
        if len(batch) >= max(CELLS_A_BATCH, 500 * width):
            flush()
    flush()

    def explain(position: int) -> str:
        count = ragged[position][1]
        fix = (
            "Put quotes around a value that holds the separator, or set `separator`."
            if count > width
            else "Complete the row, or delete it if it is a note."
        )
        return f"has {count} cell{'s' * (count != 1)}, but the header has {named}. {fix}"

    ragged_rows = np.array([number for number, _ in ragged])
    problems.add_rows(np.ones(len(ragged), bool), ragged_rows, None, explain)
    problems.raise_any()
    return [pa.chunked_array(parts) for parts in chunks], np.array(numbers)


def _is_word(cell: str) -> bool:
    return bool(re.search(r"^\s*[eE]|[^\W\d_eE]", cell))
