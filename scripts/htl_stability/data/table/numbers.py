"""Numbers as people write them: with a decimal point or comma, grouped digits, a $ or a %."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from htl_stability.data.table.grid import Table
from htl_stability.data.table.problems import Fix, refuse

AMBIGUOUS = r"^[-+−]?[1-9]\d{0,2}[.,]\d{3}$"
ERROR = r"(?i)^#(n/[ad]|nv|[a-z/0]+[!?])$"  # as a spreadsheet shows one
UNCOMPUTED, NESTED = "=…", "[…]"  # stand for a formula with no value, and for a list or a record
MISSING = rf"(?i)^(|na|n/a|n\.a\.|<na>|-?nan|null|[-–—?.]|(?-i:NaT))$|{ERROR}"
TRUE, FALSE = "(?i)^(true|wahr|vrai|verdadero)$", "(?i)^(false|falsch|faux|falso)$"
CURRENCIES = "$£¥₠-₿"
SIGN = f"(?:[A-Z]{{0,3}}[{CURRENCIES}]|%)"
OTHER_MARK = {".": ",", ",": "."}
GROUPING = " \u00a0\u202f'’"
NUMBER = {
    mark: rf"^[-+−]?(([1-9]\d{{0,2}}([{other}{GROUPING}]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)"
    r"([eE][-+−]?\d+)?$"
    for mark, other in OTHER_MARK.items()
}


def matching(cells: pd.Series, pattern: str) -> np.ndarray:
    """A mask of the cells whose text matches a regular expression."""
    if cells.dtype == float:
        return np.zeros(len(cells), bool)
    return np.array(pc.match_substring_regex(pa.array(cells), pattern), bool)


def gaps(cells: pd.Series) -> np.ndarray:
    return matching(cells, MISSING) | cells.isna().to_numpy()


def parse_numbers(cells: pd.Series, table: Table) -> tuple[pd.Series, bool]:
    """A column's values, with NaN for each cell that is no number, and whether it has signs.

    Its own values settle its decimal mark where they can. One that holds only the likes of `1,234`
    follows the other columns of a text file, and is refused if they do not settle it.
    """
    if cells.dtype == float:
        return cells, False
    values = _plain_numbers(cells)
    bare = _without_signs(cells) if values is None else cells
    mark = table.spec.get("decimal") or _evident_mark(bare)
    if mark is None and (unsure := matching(bare, AMBIGUOUS)).any():
        mark = _table_mark(table)
        english = matching(cells, r"^[-(]?[$£]").any() or not matching(cells, "[,€]").any()
        if mark is None and not (english and table.separator in (",", " ")):
            text = bare[unsure].iloc[0]
            readings = f"could be {text.replace(',', '.')} or {re.sub('[.,]', '', text)}."
            refuse(cells, unsure, f"{readings} Set `decimal` to '.' or ','.", Fix("decimal", ".,"))
    if values is None or mark == ",":
        values = _written_numbers(bare, mark or ".")
    return pd.Series(values, cells.index, name=cells.name), bare is not cells


def _without_signs(cells: pd.Series) -> pd.Series:
    """`-$5`, `($5)` as accountants write it and `-5 €` all become `-5`."""
    if not matching(cells, f"[%{CURRENCIES}]").any():
        return cells
    cells = cells.str.replace(f"^([-+−(]?){SIGN}[{GROUPING}]*", r"\1", regex=True)
    cells = cells.str.replace(rf"[{GROUPING}]*{SIGN}(\)?)$", r"\1", regex=True)
    return cells.str.replace(r"^\((.*)\)$", r"-\1", regex=True)


def _evident_mark(cells: pd.Series) -> str | None:
    """The decimal mark of most of the cells that can be read in only one way."""
    for part in (cells.iloc[:200], cells):
        point, comma = matching(part, NUMBER["."]), matching(part, NUMBER[","])
        if (point != comma).any():
            return "." if point.sum() >= comma.sum() else ","
    return None


def _table_mark(table: Table) -> str | None:
    if table.separator is None:
        return None  # in a typed file, real numbers say nothing about those stored as text
    if not table.marks:
        roles = table.roles
        used = {*roles.target, *roles.source, *roles.weight, *roles.features} - {*roles.categorical}
        table.marks.update(_evident_mark(_without_signs(table.columns[i])) for i in used)
    return next(iter(marks)) if len(marks := table.marks - {None}) == 1 else None


def _plain_numbers(cells: pd.Series) -> np.ndarray | None:
    """The values, if every cell is a number as programs write them or the commonest of gaps."""
    try:
        return np.array(pa.array(cells.mask(cells.isin(["", "NA"]))).cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _written_numbers(cells: pd.Series, mark: str) -> np.ndarray | None:
    if not (numeric := matching(cells, NUMBER[mark])).any():
        true, false = matching(cells, TRUE), matching(cells, FALSE)
        boolean = (true | false | gaps(cells)).all()
        return np.select([true & boolean, false & boolean], [1.0, 0.0], np.nan)
    cells = cells.where(numeric).str.replace(f"[{OTHER_MARK[mark]}{GROUPING}]", "", regex=True)
    return _plain_numbers(cells.str.replace(",", ".").str.replace("−", "-"))
