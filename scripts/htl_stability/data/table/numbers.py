"""Numbers as people write them: with a decimal point or comma, and perhaps grouped digits."""

import re
from contextlib import suppress
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from htl_stability.data.table.grid import Table
from htl_stability.data.table.problems import quoted

AMBIGUOUS = r"^[-+−]?[1-9]\d{0,2}[.,]\d{3}$"
MISSING = r"(?i)^(|na|n/a|n\.a\.|<na>|-?nan|null|[-–—?.]|#[a-z/0]+[!?]|#n/a)$"
INFINITE = r"(?i)^[-+−]?(inf|infinity|∞)$"
TRUE = "true|wahr|vrai|verdadero"
FALSE = "false|falsch|faux|falso"
DATE = (
    r"(?i)^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})|\d\d?:\d\d(:\d\d)?"
    r"|(\d\d?[-. ]+)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-., ]+(\d\d?,? )?"
    r"(\d\d|\d{4}))([ T.]+\d.*| ?[ap]m)?$"
)
OTHER_MARK = {".": ",", ",": "."}
GROUPING = " \u00a0\u202f'’"
NUMBER = {
    mark: rf"^[-+−]?(([1-9]\d{{0,2}}([{other}{GROUPING}]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)"
    r"([eE][-+−]?\d+)?$"
    for mark, other in OTHER_MARK.items()
}


def matching(text: pa.ChunkedArray | pa.Array, pattern: str) -> np.ndarray:
    """A mask of the cells that match a regular expression."""
    return pc.match_substring_regex(text, pattern).to_numpy(zero_copy_only=False)


class NumberReader:
    """Reads the columns of one table as numbers.

    A column's own values settle its decimal mark where they can. One that holds only the likes of
    `1,234` follows the other columns of a text file, and is refused if they do not settle it.
    """

    def __init__(self, table: Table, decimal: str | None) -> None:
        self.table = table
        self.decimal = decimal

    def parse(self, column: int) -> np.ndarray:
        """The column's values, with NaN for each cell that is no number."""
        cells = self.table.columns[column]
        if pa.types.is_floating(cells.type):
            return cells.to_numpy()
        if not pa.types.is_string(cells.type):
            return np.full(len(cells), np.nan)
        mark = self.decimal or _evident_mark(cells)
        if mark is None and (unsure := matching(cells, AMBIGUOUS)).any():
            mark = self._table_mark
            commas = matching(cells, ",").any()
            if mark is None and (commas or self.table.separator not in (",", " ")):
                first = int(unsure.argmax())
                text = self.table.cell(column, first)
                self.table.problems.add(
                    f"{quoted(text)} could be {text.replace(',', '.')} or "
                    f"{re.sub('[.,]', '', text)}. Set `decimal` to '.' or ','.",
                    row=self.table.rows[first],
                    column=self.table.names[column],
                )
        return _parse(cells, mark or ".")

    def report(self, column: int, values: np.ndarray, largest: float, fix: str = "") -> None:
        """Report each value that is not a usable number. `fix` is a further way out."""

        def explain(position: int) -> str:
            text = self.table.cell(column, position)
            if re.match(MISSING, text):
                return missing_message(text) + fix
            if re.match(INFINITE, text):
                return f"{quoted(text)} is infinite. Correct it or delete the row.{fix}"
            if not np.isnan(values[position]):
                return f"{text} is beyond ±{largest:g}. Correct it, or use larger units."
            if re.match(DATE, text):
                return f"{quoted(text)} is a date or time. Turn it into a number.{fix}"
            if any(re.match(pattern, text, re.ASCII) for pattern in NUMBER.values()):
                return (
                    f"{quoted(text)} has the wrong decimal mark. Use one mark throughout, "
                    "and check `decimal` if it is set."
                )
            return (
                f"{quoted(text)} is not a number. Correct it, or delete the row if it holds "
                f"units or notes.{fix}"
            )

        bad = ~(np.abs(values) <= largest)
        self.table.problems.add_rows(bad, self.table.rows, self.table.names[column], explain)

    @cached_property
    def _table_mark(self) -> str | None:
        if self.table.separator is None:
            return None  # in a typed file, real numbers say nothing about those stored as text
        roles = self.table.roles
        used = {*roles.values.values(), *roles.features} - roles.categorical
        marks = {_evident_mark(self.table.columns[column]) for column in used} - {None}
        return marks.pop() if len(marks) == 1 else None


def missing_message(text: str) -> str:
    shown = f" ({quoted(text)})" if text else ""
    return f"the value is missing{shown}. Fill it in or delete the row."


def _evident_mark(cells: pa.ChunkedArray) -> str | None:
    """The decimal mark of most of the cells that can be read in only one way."""
    for part in (cells[:200], cells):
        point, comma = matching(part, NUMBER["."]), matching(part, NUMBER[","])
        if (point != comma).any():
            return "." if point.sum() >= comma.sum() else ","
    return None


def _parse(cells: pa.ChunkedArray, mark: str) -> np.ndarray:
    with suppress(pa.ArrowInvalid):
        if mark == ".":
            return cells.cast(pa.float64()).to_numpy()
        if not pc.any(pc.match_substring(cells, ".")).as_py():
            return pc.replace_substring(cells, ",", ".").cast(pa.float64()).to_numpy()
    if matching(cells[:1], f"(?i)^({TRUE}|{FALSE})$").all():
        true, false = matching(cells, f"(?i)^({TRUE})$"), matching(cells, f"(?i)^({FALSE})$")
        if (true | false | matching(cells, MISSING)).all():
            return np.select([true, false], [1.0, 0.0], np.nan)
    plain = pc.if_else(matching(cells, NUMBER[mark]), cells, "nan")
    plain = pc.replace_substring_regex(plain, f"[{OTHER_MARK[mark]}{GROUPING}]", "")
    plain = pc.replace_substring(pc.replace_substring(plain, ",", "."), "−", "-")
    return plain.cast(pa.float64()).to_numpy()
