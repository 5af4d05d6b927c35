"""Fitted exponents: least-squares slopes on logarithmic axes, with jackknife intervals."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from htl_stability.estimates.bends import Bend, bend
from htl_stability.estimates.confidence import student95
from htl_stability.theory.names import QUANTITIES, THEORIES

SOURCE_QUALITY = ("noise", "source_error", "probability")
"""The population's keys that set R′."""
COLUMNS = [
    *("quantity", "against", "setting", "m", "lambda", "clip_rule", "points", "first", "last"),
    *("slope", "slope_se", "slope_low", "slope_high", *THEORIES),
    *(f"{theory}_bound" for theory in THEORIES),
    *Bend._fields,
    "unresolved",
]


def log_slope(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The slope of log y on log x along axis 0; NaN unless every y is positive."""
    centred = np.log(x) - np.log(x).mean()
    return centred @ np.log(np.where(y > 0, y, np.nan)) / (centred @ centred)


def _lines(cells: pd.DataFrame, swept: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each axis with the keys that stay fixed along it. R′ moves with one setting at a time."""
    yield "m", cells[["setting", "lambda", "clip_rule"]]
    yield "lambda", cells[["setting", "m", "clip_rule"]]
    for key in swept:
        if key in SOURCE_QUALITY:
            others = cells["setting"].str.replace(rf"\b{key}=\S+ ?", "", regex=True).str.strip()
            yield "source_risk", cells[["m", "lambda", "clip_rule"]].assign(setting=others)


def _rows(
    cells: pd.DataFrame, swept: Sequence[str], jackknife: Mapping[str, np.ndarray]
) -> Iterator[dict[str, Any]]:
    column = {name: cells[name].to_numpy() for name in cells}
    for axis, keys in _lines(cells, swept):
        held = list(keys)
        for values, rows in keys.groupby(held, sort=False).indices.items():
            x = column[axis][rows].astype(float)
            if x.min() <= 0 or x.max() < 1.5 * x.min():
                continue
            for quantity in QUANTITIES:
                slope = float(log_slope(x, column[quantity][rows]))
                # The points of a sweep share their samples, so each group is left out of all.
                slopes = log_slope(x, jackknife[f"{quantity}_jackknife"][rows])
                se = float(np.sqrt((len(slopes) - 1) * (slopes - slopes[0]).var()))
                row = {
                    "quantity": quantity,
                    "against": axis,
                    **dict(zip(held, values, strict=True)),
                }
                row |= {"points": len(x), "first": x.min(), "last": x.max()}
                row |= {"slope": slope, "slope_se": se}
                reach = student95(len(slopes)) * se
                row |= {"slope_low": slope - reach, "slope_high": slope + reach}
                row |= bend(x, column[quantity][rows], column[f"{quantity}_se"][rows])._asdict()
                row["unresolved"] = bool(column[f"{quantity}_unresolved"][rows].any())
                for theory in THEORIES:
                    row[theory] = log_slope(x, column[f"rate_{quantity}_{theory}"][rows])
                    row[f"{theory}_bound"] = log_slope(x, column[f"{quantity}_{theory}"][rows])
                yield row


def fit_slopes(
    cells: pd.DataFrame, swept: Sequence[str], jackknife: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    """A row for γ and one for V along every line of the grid that spans a factor of 1.5."""
    table = pd.DataFrame(_rows(cells, swept, jackknife), columns=COLUMNS)
    return table.assign(setting=table["setting"].fillna("").astype(str))
