"""Refusals of a user's table, gathered so that one run names every column at fault."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pandas as pd

from htl_stability import limits
from htl_stability.errors import InputError

LISTS = ("ignore", "categorical")


class Fix(NamedTuple):
    """A setting that gets past a fault: a column to add to one of `LISTS`, or a key's choices."""

    key: str
    values: Sequence[str]


class TableError(InputError):
    """A line for each fault, and its fix. None stands where the file must be corrected."""

    def __init__(self, message: str, *fixes: Fix | None) -> None:
        self.faults, self.fixes = message.split("\n"), list(fixes or [None])
        lists = [f"{key}: {names}" for key, names in self.settings().items() if key in LISTS]
        hint = f"\nCorrect the file, or add to the population's keys: {', '.join(lists)}"
        super().__init__(message + hint if lists and all(self.fixes) else message)

    def settings(self) -> dict[str, list[str]]:
        merged: dict[str, list[str]] = {}
        for key, values in filter(None, self.fixes):
            merged[key] = list(dict.fromkeys([*merged.get(key, []), *values]))
        return merged


class Faults(list[TableError]):
    @contextmanager
    def noting(self, fix: Fix | None = None) -> Iterator[None]:
        """Carry on after a fault. `fix` serves for one that has none of its own."""
        try:
            yield
        except TableError as error:
            error.fixes = [own or fix for own in error.fixes]
            self.append(error)

    def raise_any(self) -> None:
        if self:
            lines = "\n".join(line for error in self for line in error.faults)
            raise TableError(lines, *(fix for error in self for fix in error.fixes))


def quoted(text: object) -> str:
    """`text` in quotes, on one line and short enough for a message."""
    text = "" if pd.isna(text) else str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def refuse(cells: pd.Series, bad: np.ndarray, reason: str, fix: Fix | None = None) -> None:
    """Name the first of a column's `bad` cells, if there is one, and count the others."""
    if count := int(np.count_nonzero(bad)):
        first = int(np.argmax(bad))
        place = f"{cells.index.name}, row {cells.index[first]}, column {quoted(cells.name)}"
        raise TableError(f"{place}: {quoted(cells.iloc[first])} {reason}{and_more(count)}", fix)


def and_more(count: int) -> str:
    return f" (And {count - 1:,} more like it.)" if count > 1 else ""


def column_fault(cells: pd.Series, reason: str) -> TableError:
    return TableError(f"{cells.index.name}, column {quoted(cells.name)}: {reason}")


def check_size(file: str, rows: int, features: int, note: str = "", fix: Fix | None = None) -> None:
    """Refuse a table that is past a limit. `note` says where the features come from."""
    if rows > limits.ROWS:
        raise TableError(f"{file}: more than {limits.ROWS:,} rows. Save a random sample of them.")
    if features > limits.FEATURES or rows * features > limits.NUMBERS:
        raise TableError(
            f"{file}: {rows:,} rows of {features:,} features{note} are more than "
            f"{limits.NUMBERS:,} numbers or {limits.FEATURES:,} features. Leave columns out with "
            "`ignore` or `features`, or save a random sample of the rows.",
            fix,
        )
