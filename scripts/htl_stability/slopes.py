"""Fitted exponents: least-squares slopes on logarithmic axes, with jackknife intervals."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

HELD = {
    "m": ["setting", "lambda", "clip_rule"],
    "lambda": ["setting", "m", "clip_rule"],
    "source_risk": ["m", "lambda", "clip_rule"],
}
"""Each axis, and the columns that stay fixed along it."""
THEORIES = ("claimed", "corrected", "sharp")
T95 = 2.0
"""Student's quantile for the jackknife's 64 groups."""
COLUMNS = [
    *("quantity", "against", "setting", "m", "lambda", "clip_rule", "points", "first", "last"),
    *("slope", "slope_se", "slope_low", "slope_high", *THEORIES),
    *(f"{theory}_bound" for theory in THEORIES),
]


def log_slope(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The slope of log y on log x along axis 0; NaN unless every y is positive."""
    centred = np.log(x) - np.log(x).mean()
    return centred @ np.log(np.where(y > 0, y, np.nan)) / (centred @ centred)


def _rows(cells: pd.DataFrame, jackknife: Mapping[str, np.ndarray]) -> Iterator[dict[str, Any]]:
    column = {name: cells[name].to_numpy() for name in cells}
    for axis, held in HELD.items():
        for values, rows in cells.groupby(held, sort=False).indices.items():
            x = column[axis][rows].astype(float)
            if x.min() <= 0 or x.max() < 1.5 * x.min():
                continue
            for quantity in ("gamma", "moment"):
                slope = float(log_slope(x, column[quantity][rows]))
                # The points of a sweep share their samples, so each group is left out of all.
                slopes = log_slope(x, jackknife[f"{quantity}_jackknife"][rows])
                se = float(np.sqrt((len(slopes) - 1) * slopes.var()))
                row = {
                    "quantity": quantity,
                    "against": axis,
                    **dict(zip(held, values, strict=True)),
                }
                row |= {"points": len(x), "first": x.min(), "last": x.max()}
                row |= {"slope": slope, "slope_se": se}
                row |= {"slope_low": slope - T95 * se, "slope_high": slope + T95 * se}
                for theory in THEORIES:
                    row[theory] = log_slope(x, column[f"rate_{quantity}_{theory}"][rows])
                    row[f"{theory}_bound"] = log_slope(x, column[f"{quantity}_{theory}"][rows])
                yield row


def fit_slopes(cells: pd.DataFrame, jackknife: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """A row for γ and one for V along every line of the grid that spans a factor of 1.5."""
    table = pd.DataFrame(_rows(cells, jackknife), columns=COLUMNS)
    return table.assign(setting=table["setting"].fillna("").astype(str))
