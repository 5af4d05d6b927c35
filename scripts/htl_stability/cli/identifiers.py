"""The columns that name rows or subjects, which `init` keeps out of the features."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd

from htl_stability.data.table.columns import (
    AMOUNTS,
    IDENTIFIER_NAME,
    NUMERIC,
    is_identifier,
    read_loosely,
)
from htl_stability.data.table.files import read_table
from htl_stability.data.table.numbers import gaps, matching
from htl_stability.data.table.problems import TableError
from htl_stability.data.table.roles import is_unnamed, loose

SUBJECT = r"(subject|subj|patient|participant|person|user|customer)(id|no|nr|number)?|u?[pu]id"
ROW_LABEL = r"rownames?|obs|case|order|key"  # these count only if no value repeats
FEWEST_GROUPS = 10  # with fewer, a `site_id` is a category
MOST_LEVELS = 500


class Identifier(NamedTuple):
    column: str
    reason: str
    groups: int  # how many, if its repeats would make good groups, and otherwise 0
    named: bool  # whether its name says that it is one


def find_identifiers(spec: Mapping[str, Any]) -> list[Identifier]:
    """Those among the features that the user did not ask for by name."""
    table, found = read_table(spec), []
    for position in table.roles.features:
        cells = table.columns[position]
        if position not in table.roles.listed and not is_unnamed(str(cells.name)):
            with suppress(TableError):  # the reader will name the fault, with all the others
                values, kind, _ = read_loosely(cells, table)
                found += _as_identifier(cells, values) if kind in (NUMERIC, AMOUNTS) else []
    return found


def proposed_group(identifiers: list[Identifier]) -> str | None:
    """The identifier that repeats most, and by preference one that is named as such."""
    repeating = [one for one in identifiers if one.groups]
    return min(repeating, key=lambda one: (not one.named, one.groups)).column if repeating else None


def _as_identifier(cells: pd.Series, numbers: pd.Series) -> list[Identifier]:
    name = str(cells.name)
    if (numbers % 1 > 0).any() and numbers.count() > len(cells) / 2:
        return []
    cells, numbers = cells[filled := ~gaps(cells)], numbers[filled]
    counts, rows = cells.value_counts(), len(cells)
    unique = len(counts) == rows > 4
    named = bool(re.fullmatch(IDENTIFIER_NAME, name) or re.fullmatch(SUBJECT, loose(name)))
    named |= loose(name) == "name" and rows <= 20 * len(counts)  # or it names a kind of thing
    named |= unique and bool(re.fullmatch(ROW_LABEL, loose(name)))
    if 2 * numbers.count() < rows:
        varied = is_identifier(len(counts), rows) or len(counts) > MOST_LEVELS
    else:  # such as ticket numbers, of which some have letters
        words = cells[numbers.isna() & matching(cells, r"\pL")]
        varied = words.nunique() > 20 and is_identifier(len(counts), rows)
    if not (varied or (named and (unique or len(counts) >= FEWEST_GROUPS))):
        return []
    reason = f"{len(counts):,} different values in {rows:,} rows"
    reason = f"named like an identifier, with {reason}" if named else f"text with {reason}"
    if not named and matching(cells, r"^-?[\d.,]+ ?\pL[\pL\pN/]{0,4}$").mean() > 0.5:
        return [Identifier(name, f"{reason}; if they are numbers, remove the unit", 0, False)]
    groups = len(counts) if 1 < counts.max() <= len(filled) / 4 else 0
    return [Identifier(name, reason, groups, named)]
