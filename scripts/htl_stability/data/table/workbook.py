"""Sheets of xlsx, xls and ods workbooks.

Calamine reads the values. It gives an error cell as empty and a formula that was never computed as
empty or 0, and it allocates the whole rectangle out to the farthest cell. So the XML of xlsx and
ods files is surveyed first.
"""

import posixpath
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineWorkbook

from htl_stability.data.table.grid import Row, Table, gather
from htl_stability.data.table.numbers import AMBIGUOUS, UNCOMPUTED
from htl_stability.data.table.problems import Fix, TableError, quoted
from htl_stability.data.table.roles import loose

BROKEN_WORKBOOK = (CalamineError, BadZipFile, ElementTree.ParseError)
CELL = rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)'
Marks = dict[tuple[int, int], str]
"""The text to put at a row and a column, which count from 1."""
Surveyed = Iterator[tuple[int, int, int, Marks]]
"""For each stretch of a sheet: how many cells it fills, its last row and column, and its marks."""


def read_sheet(path: Path, file: Any, spec: Mapping[str, Any]) -> Table:
    wanted = spec.get("sheet")
    marks: dict[str, Marks] = {}
    if is_zipfile(file):
        archive = ZipFile(file)
        surveys = _ods_sheets if "content.xml" in archive.namelist() else _xlsx_sheets
        marks = {title: _marks(path, title, survey) for title, survey in surveys(archive, wanted)}
    file.seek(0)
    with CalamineWorkbook.from_filelike(file) as book:
        titles = book.sheet_names
        matches = [title for title in titles if not wanted or loose(title) == loose(wanted)]
        matches = [wanted] if wanted in matches else matches
        sheets = [sheet for title in matches if (sheet := book.get_sheet_by_name(title)).height]
    if matches and not sheets:
        raise TableError(f"{path}: {f'sheet {quoted(wanted)} ' if wanted else ''}is empty.")
    if len(sheets) != 1:
        reason = "several sheets hold data" if sheets else f"there is no sheet {wanted!r}"
        titles = [sheet.name for sheet in sheets] or titles
        if "target" not in spec:
            raise TableError(f"{path}: {reason}. Save the rows to predict in a file of their own.")
        options = " or ".join(map(quoted, titles))
        raise TableError(f"{path}: {reason}. Set `sheet` to {options}.", Fix("sheet", titles))

    (sheet,) = sheets
    values: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (row, column), text in marks.get(sheet.name, {}).items():
        values += [[] for _ in range(row - len(values))]
        values[row - 1] += [""] * (column - len(values[row - 1]))
        values[row - 1][column - 1] = text
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for cells in values[top + 1 : bottom + 1]:  # a merged cell holds for each of its rows
            cells[left : left + 1] = values[top][left : left + 1]
    decimal = spec.get("decimal") or "."
    filled = [(n, row) for n, row in enumerate(values, 1) if row.count("") < len(row)]
    texts = (Row(n, [_text(value, decimal) for value in row]) for n, row in filled)
    rows = (row for row in texts if any(map(str.strip, row.cells)))
    return gather(f"{path}, sheet {quoted(sheet.name)}", rows, len(filled), spec)


def _text(value: object, decimal: str) -> str:
    """A sheet's cell as text that reads back exactly."""
    if not isinstance(value, float):
        return str(value)
    text = repr(value).removesuffix(".0")
    return (text + "0" * bool(len(text) < 9 and re.match(AMBIGUOUS, text))).replace(".", decimal)


def _marks(path: Path, title: str, survey: Surveyed) -> Marks:
    """A sheet's error cells and uncomputed formulas, unless a stray cell makes it vast."""
    counts, rows, columns, marks = zip((0, 0, 0, {}), *survey, strict=True)
    if max(rows) * max(columns) > 10**6 + 20 * sum(counts):
        raise TableError(
            f"{path}, sheet {quoted(title)}: has stray cells far from the table, out to row "
            f"{max(rows):,} and column {max(columns):,}. Delete them, or copy the table to a new "
            "workbook."
        )
    return {place: text for part in marks for place, text in part.items()}


def _xlsx_sheets(archive: ZipFile, wanted: str | None) -> Iterator[tuple[str, Surveyed]]:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): posixpath.join("/xl", link.attrib["Target"])[1:] for link in links}
    unsaved = any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.iterfind("{*}calcPr"))
    for sheet in book.iterfind(".//{*}sheet"):
        if not wanted or loose(sheet.attrib["name"]) == loose(wanted):
            part = next(parts[link] for key, link in sheet.items() if key.endswith("}id"))
            yield sheet.attrib["name"], _survey_xlsx(archive.open(part), unsaved)


def _survey_xlsx(xml: Any, unsaved: bool) -> Surveyed:
    """In a workbook that no spreadsheet has saved, a column of formulas all at 0 is uncomputed."""
    zeros: Marks = {}
    computed, rest = set(), b""
    while chunk := xml.read(2**22):
        chunk, _, rest = (rest + chunk).rpartition(b"row>")
        marks, special = {}, re.search(rb'"e"|[<:]f[ >]', chunk)
        for cell in re.finditer(CELL + rb".*?</(?:\w+:)?c>", chunk if special else b"", re.DOTALL):
            place, value = (int(cell[2]), _column(cell[1])), re.search(rb"v>([^<]+)</", cell[0])
            if b't="e"' in cell[0] and value:
                marks[place] = value[1].decode()
            elif re.search(rb"<(\w+:)?f[ >]", cell[0]):
                if not value and (unsaved or b't="str"' not in cell[0]):
                    marks[place] = UNCOMPUTED
                elif unsaved and value and value[1] == b"0":
                    zeros[place] = UNCOMPUTED
                else:
                    computed.add(place[1])
        if places := re.findall(CELL, chunk):
            yield len(places), int(places[-1][1]), max(map(_column, dict(places))), marks
    yield 0, 0, 0, {place: text for place, text in zeros.items() if place[1] not in computed}


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _ods_sheets(archive: ZipFile, _: str | None) -> Iterator[tuple[str, Surveyed]]:
    """Calamine loads every sheet of an ods file, so every one is surveyed."""
    for _event, element in ElementTree.iterparse(archive.open("content.xml")):
        element.attrib = {key.partition("}")[2]: value for key, value in element.items()}
        if element.tag.endswith("}table"):
            yield element.get("name", ""), _survey_ods(element)


def _survey_ods(sheet: ElementTree.Element) -> Surveyed:
    row = 0
    for line in sheet.iterfind(".//{*}table-row"):
        row, column = row + int(line.get("number-rows-repeated", 1)), 0
        for cell in line:
            column += int(cell.get("number-columns-repeated", 1))
            kind, formula = cell.get("value-type"), cell.get("formula")
            text = "".join(cell.itertext()) if kind == "error" else UNCOMPUTED * (not kind)
            if kind or formula:
                yield 1, row, column, {(row, column): text} if text else {}
