"""From rows of cells, as in a text file or a sheet, to a header and columns."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from statistics import median_high
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from htl_stability.data.table.problems import Faults, TableError, and_more, check_size
from htl_stability.data.table.roles import Roles, assign_roles, is_unnamed, loose, names_under

HEAD_ROWS = 60  # the header must be among this many non-empty rows


class Row(NamedTuple):
    number: int  # as an editor or a spreadsheet shows it
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """The non-empty rows of a file. A column holds trimmed text, or floats if the file has types.

    Each is named by its header and indexed by `rows`, so that it can say where a cell is.
    """

    rows: pd.Index  # the rows' numbers, under the name of the file
    columns: list[pd.Series]
    roles: Roles
    spec: Mapping[str, Any]  # the config's keys
    separator: str | None = None  # text files only
    labels: frozenset[str] = frozenset()  # columns that the file itself marks as row labels
    faults: Faults = field(default_factory=Faults)
    marks: set[str | None] = field(default_factory=set)  # its decimal marks, once looked for


def admit(file: str, names: list[str], rows: int, spec: Mapping[str, Any]) -> Roles:
    """The columns' roles, unless the header and the row count already show too large a table."""
    roles = assign_roles(file, names, spec)
    check_size(file, rows, sum(not is_unnamed(names[i]) for i in roles.features))
    return roles


def find_header(head: list[Row], spec: Mapping[str, Any]) -> tuple[int, bool, int]:
    """The header's position, whether it names the target, and how many words it has.

    It is the first row that names the target and is as wide as the rows below: no title is.
    Failing that, it is the row with the most words, so that a message can list the columns.
    Among rows to predict, a source or a feature stands in for the target.
    """
    wanted = [loose(n) for key in ("target", "source", "features") for n in names_under(spec, key)]
    named = [any([loose(cell)] == wanted[:1] for cell in row.cells) for row in head]
    filled = [sum(bool(cell.strip()) for cell in row.cells) for row in head]
    words = [len(set(filter(_is_word, row.cells))) for row in head]
    for i in range(len(head) - 1):
        wide = median_high(filled[i + 1 :]) < 2 * filled[i] + (filled[i] > 1)
        narrow = filled[i] <= median_high(len(row.cells) for row in head[i + 1 :])
        next_is_header = named[i + 1] and words[i + 1] == filled[i + 1] >= filled[i]
        if named[i] and wide and narrow and not next_is_header:
            return i, True, words[i]
    return words.index(max(words)) if head else 0, False, max(words, default=0)


def gather(
    file: str,
    rows: Iterable[Row],
    count: int,
    spec: Mapping[str, Any],
    separator: str | None = None,
    row_names: bool = False,
) -> Table:
    """The table in about `count` non-empty rows. With `row_names` the header is a cell short."""
    head = list(islice(rows := iter(rows), HEAD_ROWS))
    if not head:
        raise TableError(f"{file}: is empty.")
    position = find_header(head, spec)[0]
    names = [""] * row_names + [cell.strip() for cell in head[position].cells]
    roles, faults = admit(file, names, count - position - 1, spec), Faults()
    for number, cells in head[:position]:
        cells = [cell for cell in cells if cell.strip()]
        if len(cells) >= sum(map(bool, names)) > 1 and 2 * sum(map(_is_word, cells)) < len(cells):
            above = "looks like data, but is above the header. Move it below, or delete it."
            faults.append(TableError(f"{file}, row {number}: {above}"))

    columns = _columns(file, names, chain(head[position + 1 :], rows), faults)
    return Table(columns[0].index, columns, roles, spec, separator, faults=faults)


def _columns(file: str, names: list[str], body: Iterator[Row], faults: Faults) -> list[pd.Series]:
    """Batches keep few Python strings alive at once."""
    width, named = len(names), max((i + 1 for i, name in enumerate(names) if name), default=0)
    numbers, ragged, blocks = [], [], []
    for first in body:
        flat: list[str] = []
        for number, cells in chain([first], islice(body, max(500, 100_000 // width))):
            if len(cells) < named or any(map(str.strip, cells[width:])):
                ragged.append((number, len(cells)))
            else:
                numbers.append(number)
                flat += cells if len(cells) == width else (cells + [""] * width)[:width]
        block = pc.utf8_trim_whitespace(pa.array(flat, pa.large_string()))
        blocks.append([block.take(np.arange(i, len(flat), width)) for i in range(width)])
    for number, size in ragged[:1]:
        fix = "Put quotes around a value that holds the separator, or set `separator`."
        fault = f"has {size} cell{'s' * (size != 1)}, but the header has {named}. "
        fault += fix if size > width else "Complete the row, or delete it if it is a note."
        faults.append(TableError(f"{file}, row {number}: {fault}{and_more(len(ragged))}"))
    index = pd.Index(numbers, dtype=int, name=file)
    parts = (pa.chunked_array([b[i] for b in blocks], pa.large_string()) for i in range(width))
    return [pd.Series(part, index, "str", name) for part, name in zip(parts, names, strict=True)]


def _is_word(cell: str) -> bool:
    return bool(re.search(r"^\s*[eE]|[^\W\d_eE]", cell))
