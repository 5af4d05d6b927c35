"""Rows that sum up other rows, which spreadsheets often have and which are not examples."""

import numpy as np
import pyarrow as pa

from htl_stability.data.table.grid import Table
from htl_stability.data.table.numbers import matching
from htl_stability.data.table.problems import quoted

TOTAL = r"(?i)^((grand |sub-? ?)?totals?|totale|totaal|sum|summe|gesamt|somme|suma)\s*:?$"
MEAN = r"(?i)^(mean|average|avg|mittelwert|moyenne)\s*:?$"
FIX = "Delete the row: it is not an example."


def check_totals(table: Table, y: np.ndarray, numeric: list[np.ndarray]) -> None:
    """Report rows labelled as a total or mean of `y`, and a last row that sums all of `numeric`."""
    for column, cells in enumerate(table.columns):
        # A label among the numbers of a used column has been reported as a stray word.
        if not pa.types.is_string(cells.type) or column in table.roles.values.values():
            continue
        labelled = np.flatnonzero(matching(cells, f"{TOTAL}|{MEAN}")).tolist()
        if not 0 < len(labelled) <= len(y) / 3:
            continue
        others = np.delete(y, labelled)
        start = 0
        for position in labelled:
            parts = [part for part in (others, y[start:position]) if len(part) > 1]
            start = position + 1
            at_edge = len(labelled) == 1 and position in (0, len(y) - 1)
            # "Total" or "Average" may also be a category, so the arithmetic has a say.
            if matching(cells[position : position + 1], TOTAL)[0]:
                found = at_edge or (len(labelled) < 100 and _sums(y[position], parts))
            else:
                found = at_edge and np.isclose(y[position], others.mean(), rtol=5e-3, atol=0)
            if found:
                table.problems.add(
                    f"{quoted(table.cell(column, position))} marks a summary of other rows. {FIX}",
                    row=table.rows[position],
                    column=table.names[column],
                )
                return
    if len(y) > 4 and all(_sums(values[-1], [values[:-1]]) for values in [y, *numeric]):
        table.problems.add(f"is the sum of the rows above it. {FIX}", row=table.rows[-1])


def _sums(total: float, parts: list[np.ndarray]) -> bool:
    """Whether `total` is the sum of one of `parts`, and is not among its terms by chance."""
    return any(
        np.isclose(total, part.sum(), rtol=1e-4, atol=0) and not (part == total).any()
        for part in parts
    )
