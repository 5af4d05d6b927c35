"""Rows that sum up other rows, which spreadsheets often have and which are not examples."""

import numpy as np
import pandas as pd

from htl_stability.data.table.numbers import matching
from htl_stability.data.table.problems import TableError, refuse

SUM = "((grand |sub-? ?)?totals?|totale|totaal|sum|summe|gesamt|somme|suma)"
MEAN = r"(?i)^(mean|average|avg|mittelwert|moyenne)\s*:?$"
FIX = "Delete the row: it is not an example."


def check_totals(y: np.ndarray, features: pd.DataFrame, labels: list[pd.Series]) -> None:
    """Refuse rows labelled as a total or mean of `y`, and unlabelled ones at either end."""
    for cells in labels:
        marked = np.flatnonzero(matching(cells, rf"(?i)(^{SUM}\b|\b{SUM}\s*:?$)|{MEAN}"))
        if not 0 < len(marked) <= min(len(y) / 3, 1000):
            continue
        others, total = np.delete(y, marked), matching(cells, rf"(?i)^{SUM}\s*:?$")
        for start, i in zip([0, *marked + 1], marked, strict=False):
            # "Total" or "Average" may also be a category, so the arithmetic has a say.
            at_edge = len(marked) == 1 and i in (0, len(y) - 1)
            sums = _sums(y[i], others) or _sums(y[i], y[start:i])
            averages = np.isclose(y[i], others.mean(), rtol=5e-3, atol=0)
            if sums or (at_edge and (total[i] or averages)):
                refuse(cells, np.arange(len(y)) == i, f"marks a summary of other rows. {FIX}")
    for end in (0, -1) if len(y) > 4 else ():
        blank = features.iloc[end].isna() | (features.iloc[end] == "")
        numeric = [f.to_numpy() for n, f in features.items() if f.dtype == float and not blank[n]]
        pairs = ((values[end], np.delete(values, end)) for values in [y, *numeric])
        # A row of means may be the centre of a design, so it must also have left a cell blank.
        means = blank.any() and (numeric or blank.all())
        if (end or blank.any()) and all(_sums(*p) or (means and _averages(*p)) for p in pairs):
            place = f"{features.index.name}, row {features.index[end]}"
            raise TableError(f"{place}: is the sum or mean of the other rows. {FIX}")


def _sums(total: float, terms: np.ndarray) -> bool:
    """Whether `total` is the sum of `terms`, and is not among them by chance."""
    close = np.isclose(total, np.nansum(terms), rtol=1e-4, atol=0)
    return close and len(terms) > 1 and total not in terms


def _averages(mean: float, terms: np.ndarray) -> bool:
    """Likewise for a mean, which must be far closer than a typical term would be."""
    known = pd.Series(terms)
    return abs(known.mean() - mean) <= known.std() / 1000 and mean not in terms
