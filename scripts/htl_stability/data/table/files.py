"""Readers for delimited text, xlsx and Parquet."""

import codecs
import csv
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from htl_stability import limits
from htl_stability.data.table.grid import (
    HEAD_ROWS,
    Row,
    Table,
    check_title,
    find_header,
    gather_columns,
)
from htl_stability.data.table.limits import check_size
from htl_stability.data.table.numbers import AMBIGUOUS
from htl_stability.data.table.problems import Problems, quoted
from htl_stability.data.table.roles import Roles, assign_roles, is_unnamed, loose
from htl_stability.errors import InputError

SEPARATORS = ",;\t| "


def read_table(spec: Mapping[str, Any]) -> Table:
    """Read `spec["path"]`, and find the columns that `spec` names."""
    path = Path(spec["path"])
    readers = dict.fromkeys([".csv", ".tsv", ".txt"], _read_text)
    reader = (readers | {".xlsx": _read_sheet, ".parquet": _read_parquet}).get(path.suffix.lower())
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise InputError(f"{path}: larger than 2 GB. Save fewer rows or columns.")
        if reader is None:
            raise InputError(
                f"{path}: `path` must name a .csv, .tsv, .txt, .xlsx or .parquet file."
            )
        table = reader(path, spec)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. `path` starts at the working folder.") from None
    except (OSError, CalamineError, pa.ArrowException) as error:
        raise InputError(f"{path}: cannot be read as a {path.suffix} file: {error}") from None
    except UnicodeError:
        raise InputError(
            f"{path}: is not {spec.get('encoding') or 'utf-8'} text. Save it as UTF-8, or set "
            "`encoding`: Excel on Windows writes cp1252 for CSV and utf-16 for Unicode Text."
        ) from None
    if len(table.rows) < 2:
        table.problems.add(f"needs at least 2 rows below the header, and has {len(table.rows)}.")
    table.problems.raise_any()
    return table


def _admit(names: list[str], rows: int, spec: Mapping[str, Any], problems: Problems) -> Roles:
    """The columns' roles, unless the header and the row count already show too large a table."""
    roles = assign_roles(names, spec, problems)
    check_size(problems.file, rows, sum(not is_unnamed(names[i]) for i in roles.features))
    return roles


def _header(head: list[Row], target: str, problems: Problems) -> tuple[int, list[str]]:
    if not head:
        raise InputError(f"{problems.file}: is empty.")
    position, has_target, _ = find_header(head, target)
    names = [cell.strip() for cell in head[position].cells]
    if has_target or loose(target) in map(loose, names):
        check_title(head[:position], head[position], problems)
    return position, names


def _read_text(path: Path, spec: Mapping[str, Any]) -> Table:
    problems = Problems(str(path))
    try:
        encoding = codecs.lookup(spec.get("encoding") or "utf-8").name
        file = path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="")
    except LookupError:
        raise InputError(f"{path}: `encoding` {spec['encoding']!r} is not known.") from None
    csv.field_size_limit(limits.FILE_BYTES)

    def rows(separator: str, strict: bool = False) -> Iterator[Row]:
        file.seek(0)
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=strict)
        number = 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)) and not (declared and number == 1):
                    yield Row(number, cells)
                number = reader.line_num + 1
        except csv.Error:
            raise InputError(
                f"{path}, row {number}: a quote is not closed, or text follows the closing quote. "
                'Inside a quoted value, write a quote twice ("").'
            ) from None

    def merit(separator: str) -> tuple[bool, bool, int]:
        header = find_header(list(islice(rows(separator), HEAD_ROWS)), spec["target"])
        return header.has_target, separator != " " and header.words > 1, header.words

    with file:
        declared = re.fullmatch(r'"?sep=([^"\r\n])"?[,;\t]*\s*', file.readline(), re.IGNORECASE)
        separator = spec.get("separator") or (declared[1] if declared else None)
        separator = (separator or max(SEPARATORS, key=merit)).replace("\\t", "\t")
        if len(separator) != 1 or separator in '"\r\n':
            raise InputError(f"{path}: `separator` must be one character, such as ';' or '\\t'.")
        head = list(islice(rows(separator), HEAD_ROWS))
        position, names = _header(head, spec["target"], problems)
        if body := head[position + 1 :]:
            file.seek(0)
            first_line = next(islice(file, body[0].number - 1, None))
            if _has_row_names(body, len(names), first_line.startswith('"') or separator != ","):
                names.insert(0, "")
        # Counting lines is far quicker than parsing them, so too long a file is refused at once.
        file.seek(0)
        blank = separator + " \r\n"
        lines = sum(1 for _ in islice((x for x in file if x.strip(blank)), limits.ROWS + HEAD_ROWS))
        roles = _admit(names, lines - position - 1 - bool(declared), spec, problems)
        rest = islice(rows(separator, strict=True), position + 1, None)
        columns, numbers = gather_columns(rest, names, problems)
    return Table(names, roles, columns, numbers, problems, separator)


def _has_row_names(body: list[Row], width: int, allow_any_label: bool) -> bool:
    """Whether this is from R's write.table, whose header has no cell for the row names.

    An unquoted decimal comma also makes every row one cell too long, so a comma-separated file
    must quote its labels or count its rows.
    """
    if any(len(row.cells) != width + 1 for row in body):
        return False
    if not any(row.cells[-1].strip() for row in body):
        return False
    labels = [row.cells[0].strip() for row in body]
    if labels == [str(i + 1) for i in range(len(body))]:
        return True
    fractions = any(re.fullmatch(r"-?\d*[.,]\d+", label) for label in labels)
    return allow_any_label and not fractions and len(set(labels)) == len(labels)


def _read_sheet(path: Path, spec: Mapping[str, Any]) -> Table:
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        titles = book.sheet_names
        if wanted := spec.get("sheet"):
            matches = [t for t in titles if t == wanted] or [
                t for t in titles if loose(t) == loose(wanted)
            ]
        else:
            matches = titles
        sheets = [sheet for title in matches if (sheet := book.get_sheet_by_name(title)).height]
    if len(sheets) != 1:
        if sheets:
            reason, titles = "several sheets hold data", [sheet.name for sheet in sheets]
        elif matches:
            raise InputError(f"{path}: {f'sheet {quoted(wanted)} ' if wanted else ''}is empty.")
        else:
            reason = f"there is no sheet {wanted!r}"
        raise InputError(f"{path}: {reason}. Set `sheet` to {' or '.join(map(quoted, titles))}.")

    problems = Problems(f"{path}, sheet {quoted(sheets[0].name)}")
    decimal = spec.get("decimal") or "."
    values = sheets[0].to_python(skip_empty_area=False)
    every_row = (Row(n, [_text(v, decimal) for v in row]) for n, row in enumerate(values, 1))
    rows = (row for row in every_row if any(map(str.strip, row.cells)))
    head = list(islice(rows, HEAD_ROWS))
    position, names = _header(head, spec["target"], problems)
    roles = _admit(names, len(values) - head[position].number, spec, problems)
    columns, numbers = gather_columns(chain(head[position + 1 :], rows), names, problems)
    return Table(names, roles, columns, numbers, problems)


def _text(value: object, decimal: str) -> str:
    """A sheet's cell as text that reads back exactly."""
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    if len(text) < 9 and re.match(AMBIGUOUS, text):
        text += "0"
    return text.replace(".", decimal)


def _read_parquet(path: Path, spec: Mapping[str, Any]) -> Table:
    problems = Problems(str(path))
    with path.open("rb") as stream, pq.ParquetFile(stream) as file:
        schema = file.schema_arrow
        names = [name.strip() for name in schema.names]
        roles = _admit(names, file.metadata.num_rows, spec, problems)
        columns = [_plain(column) for column in file.read().columns]
    labels = (schema.pandas_metadata or {}).get("index_columns", [])
    index = frozenset(i for i, name in enumerate(schema.names) if name in labels)
    filled = np.zeros(len(columns[0]), bool)
    for position, column in enumerate(columns):
        if position not in index and not filled.all():
            is_text = pa.types.is_string(column.type)
            blank = pc.equal(column, "") if is_text else pc.is_null(column, nan_is_null=True)
            filled |= ~blank.to_numpy()
    if not filled.all():
        columns = [column.filter(filled) for column in columns]
    return Table(names, roles, columns, np.flatnonzero(filled) + 1, problems, index=index)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A Parquet column as doubles or trimmed text. One that is neither stays as it is."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return column.cast(pa.float64(), safe=False)
    try:
        text = column.cast(pa.string())
    except pa.ArrowException:
        return column
    if pa.types.is_decimal(column.type):
        return text.cast(pa.float64())  # by way of text, which rounds correctly
    if pa.types.is_duration(column.type):
        return column
    return pc.utf8_trim_whitespace(text).fill_null("")
