"""The sweeps of a study, as sampled paths for the O(·) statements.

A rate's hidden constant may depend on A and on C. Scaling the residuals and C together only changes
the units, so each cell is put in units of A, and only those with C = A or C = ∞ are used. A sweep
runs towards the hard cases: m upwards, λ downwards from 1, and a population's option both ways.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from htl_stability.arguments import ROUNDING
from htl_stability.theory.setting import POPULATION
from htl_stability.trial.checks import MEANS, Cells, mean_floor, plain
from htl_stability.trial.orders import FEWEST_STEPS

SYMBOLS = {"lambda": "λ", "clip_rule": "clip"}


def _in_units_of_a(cells: Cells, level: float) -> pd.DataFrame:
    scale = np.where(cells["residual_bound"] > 0, cells["residual_bound"], np.nan)
    columns = {name: cells[name] for name in ("m", "lambda", *POPULATION) if name in cells}
    columns |= {"clip": cells["clip"] / scale, "residual_bound": scale / scale}
    squared = {"source_risk": cells["source_risk"]}
    for name in MEANS:
        floor = mean_floor(*plain(cells, name), cells["exact"])(level)
        squared |= {name: cells[name], f"{name}_se": cells[f"{name}_se"], f"{name}_floor": floor}
    for name, values in squared.items():
        columns[name] = values / scale ** (4 if name.startswith("moment") else 2)
    if "fourth_moment" in cells:
        columns["fourth_moment"] = cells["fourth_moment"] / scale**4
    table = pd.DataFrame(columns)
    table.loc[(table["clip"] - 1).abs() <= ROUNDING, "clip"] = 1.0
    return table[table["clip"].isin([1, np.inf]) & (table["lambda"] <= 1)]


def _lines(keys: pd.DataFrame, axis: str) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """What each line along the axis holds fixed, and its values and rows, in ascending order."""
    values = pd.to_numeric(keys[axis], errors="coerce").dropna().sort_values(kind="stable")
    others = [name for name in keys if name != axis]
    along, rows = values.to_numpy(), values.index.to_numpy()
    for fixed, places in keys.loc[rows].groupby(others).indices.items():
        if len(places) >= FEWEST_STEPS:
            pairs = zip(others, fixed, strict=True)
            held = ", ".join(f"{SYMBOLS.get(name, name)} = {value}" for name, value in pairs)
            yield held, along[places], rows[places]


def sweep_cells(experiment: str, cells: Cells, level: float) -> Cells:
    """The paths through one experiment's cells."""
    table = _in_units_of_a(cells, level)
    swept = pd.DataFrame([dict(o.split("=") for o in label.split()) for label in cells["setting"]])
    keys = swept.assign(**{name: cells[name] for name in ("m", "lambda", "clip_rule")})
    directions = {"m": [1], "lambda": [-1]} | {name: [1, -1] for name in map(str, swept)}
    names, rows = [], []
    for axis, signs in directions.items():
        for held, values, line in _lines(keys.loc[table.index], axis):
            for sign in signs:
                first, last = values[::sign][[0, -1]]
                span = f"{SYMBOLS.get(axis, axis)} from {first:g} to {last:g}"
                names += [f"{experiment}: {span} at {held}"] * len(line)
                rows += line[::sign].tolist()
    steps = {str(name): column.to_numpy() for name, column in table.loc[rows].items()}
    return steps | {"path": np.array(names, dtype=str), "short": np.full(len(rows), True)}
