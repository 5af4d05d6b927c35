"""Messages about a user's table, gathered so that one run reports several."""

from collections.abc import Callable

import numpy as np

from htl_stability.errors import InputError

SHOWN_IN_ALL = 12
SHOWN_OF_A_KIND = 3


def quoted(text: str) -> str:
    """`text` in quotes, on one line and short enough for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


class Problems:
    """What is wrong with one file."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.messages: list[str] = []

    def add(self, message: str, *, row: int | None = None, column: str | None = None) -> None:
        place = self.file
        if row is not None:
            place += f", row {row}"
        if column is not None:
            place += f", column {quoted(column)}"
        self.messages.append(f"{place}: {message}")

    def add_rows(
        self, bad: np.ndarray, rows: np.ndarray, column: str | None, explain: Callable[[int], str]
    ) -> None:
        """Report the first few rows of the mask `bad`. `explain` takes a position in it."""
        found = np.flatnonzero(bad)
        for position in found[:SHOWN_OF_A_KIND]:
            self.add(explain(int(position)), row=rows[position], column=column)
        if len(found) > SHOWN_OF_A_KIND:
            self.messages[-1] += f" (And {len(found) - SHOWN_OF_A_KIND:,} more like it.)"

    def raise_any(self) -> None:
        shown = self.messages[:SHOWN_IN_ALL]
        if len(self.messages) > len(shown):
            shown.append(f"And {len(self.messages) - len(shown):,} more problems.")
        if shown:
            raise InputError("\n".join(shown))
