"""Readers for delimited text, Parquet and Stata, and the choice of a reader."""

import csv
import gzip
import io
import json
import re
import struct
import zlib
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from htl_stability import limits
from htl_stability.data.table.grid import HEAD_ROWS, Row, Table, admit, find_header, gather
from htl_stability.data.table.numbers import NESTED
from htl_stability.data.table.problems import Fix, TableError
from htl_stability.data.table.workbook import BROKEN_WORKBOOK, read_sheet

TEXT = (".csv", ".tsv", ".txt", ".dat", ".data", ".gz")
WORKBOOKS, TYPED = (".xlsx", ".xls", ".ods"), (".parquet", ".dta")
SEPARATORS = ",;\t| "
BROKEN = (OSError, EOFError, ValueError, LookupError, struct.error, zlib.error, pa.ArrowException)


def read_table(spec: Mapping[str, Any]) -> Table:
    """Read `spec["path"]`, and find the columns that `spec` names."""
    path = Path(spec["path"])
    if (suffix := path.suffix.lower()) not in TEXT + WORKBOOKS + TYPED:
        raise TableError(f"{path}: `path` must end in {', '.join(TEXT + WORKBOOKS + TYPED)}.")
    try:
        with gzip.open(path) if suffix == ".gz" else path.open("rb") as raw:
            if raw.seek(limits.FILE_BYTES) and raw.read(1):
                raise TableError(f"{path}: larger than 2 GB. Save fewer rows or columns.")
            raw.seek(0)
            if suffix not in TEXT:
                return (_read_typed if suffix in TYPED else read_sheet)(path, raw, spec)
            marked = json.detect_encoding(raw.peek(4)[:4])  # by a byte-order mark, or else UTF-8
            encoding = marked if marked != "utf-8" else spec.get("encoding") or marked
            with io.TextIOWrapper(raw, encoding, newline="") as file:
                return _read_text(path, file, spec)
    except TableError:
        raise
    except FileNotFoundError:
        raise TableError(f"{path}: no such file. `path` starts at the working folder.") from None
    except UnicodeError:
        raise TableError(
            f"{path}: is not {spec.get('encoding') or 'utf-8'} text. Save it as UTF-8, or set "
            "`encoding`: Excel on Windows writes cp1252.",
            Fix("encoding", ["cp1252"]),
        ) from None
    except BROKEN + BROKEN_WORKBOOK as error:
        raise TableError(f"{path}: cannot be read as a {suffix} file: {error}") from None


def _read_text(path: Path, file: io.TextIOWrapper, spec: Mapping[str, Any]) -> Table:
    declared = re.fullmatch(r'"?sep=([^"\r\n])"?[,;\t]*\s*', file.readline(), re.IGNORECASE)
    csv.field_size_limit(limits.FILE_BYTES)

    def rows(separator: str, strict: bool = False) -> Iterator[Row]:
        file.seek(0)
        lines = (line.replace("\t", " ") for line in file) if separator == " " else file
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
        number = 1
        try:
            for cells in reader:
                if any(map(str.strip, cells)) and not (declared and number == 1):
                    yield Row(number, cells)
                number = reader.line_num + 1
        except csv.Error:
            raise TableError(
                f"{path}, row {number}: a quote is not closed, or text follows the closing quote. "
                'Inside a quoted value, write a quote twice ("").'
            ) from None

    def merit(separator: str) -> tuple[bool, bool, int]:
        _, has_target, words = find_header(list(islice(rows(separator), HEAD_ROWS)), spec)
        return has_target, separator != " " and words > 1, words

    separator = spec.get("separator") or (declared[1] if declared else max(SEPARATORS, key=merit))
    if len(separator := separator.replace("\\t", "\t")) != 1 or separator in '"\r\n':
        raise TableError(f"{path}: `separator` must be one character, such as ';' or '\\t'.")
    head = list(islice(rows(separator), HEAD_ROWS))
    head = head[find_header(head, spec)[0] :]
    # Counting lines is far quicker than parsing them, so too long a file is refused at once.
    file.seek(0)
    quotes = [line[0] == '"' for line in islice(file, head[-1].number if head else 0)]
    filled = (1 for line in file if line.strip(separator + " \r\n"))
    count = len(head) + sum(islice(filled, limits.ROWS + 1))
    row_names = bool(head[1:]) and _has_row_names(head, separator != "," or quotes[-1])
    return gather(str(path), rows(separator, strict=True), count, spec, separator, row_names)


def _has_row_names(head: list[Row], allow_any_label: bool) -> bool:
    """Whether this is from R's write.table, whose header has no cell for the row names.

    An unquoted decimal comma also makes every row one cell too long, so a comma-separated file
    must quote its labels or count its rows.
    """
    header, *body = (row.cells for row in head)
    if any(len(row) != len(header) + 1 for row in body) or not any(row[-1].strip() for row in body):
        return False
    labels = [row[0].strip() for row in body]
    fractions = any(re.fullmatch(r"-?\d*[.,]\d+", label) for label in labels)
    distinct = allow_any_label and not fractions and len(set(labels)) == len(labels)
    return distinct or labels == [str(i + 1) for i in range(len(body))]


def _read_typed(path: Path, raw: Any, spec: Mapping[str, Any]) -> Table:
    labels: list[str] = []
    if path.suffix.lower() == ".dta":
        frame = pd.read_stata(raw)
    else:
        file = pq.ParquetFile(raw)
        admit(str(path), file.schema_arrow.names, file.metadata.num_rows, spec)
        labels = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        frame = file.read().replace_schema_metadata().to_pandas()
    frame.index = pd.RangeIndex(1, len(frame) + 1, name=str(path))
    columns = [_plain(column).rename(name.strip()) for name, column in frame.items()]
    filled = np.any([c.notna() & (c != "") for c in columns if c.name not in labels], axis=0)
    if not filled.all():
        columns = [column[filled] for column in columns]
    roles = admit(str(path), [column.name for column in columns], len(frame), spec)
    return Table(columns[0].index, columns, roles, spec, labels=frozenset(map(str, labels)))


def _plain(column: pd.Series) -> pd.Series:
    """A typed column as floats, or as trimmed text that reads back exactly."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object).infer_objects()
    if (kind := pd.api.types.infer_dtype(column)) in ("floating", "integer", "decimal"):
        return column.astype(float)
    if kind == "bytes":
        column = column.str.decode("utf-8", errors="backslashreplace")
    elif kind == "mixed":
        column = column.map(lambda value: value if np.isscalar(value) else NESTED, "ignore")
    return column.astype("str").str.strip().fillna("")
