"""The tidy tables behind the figures, and the words that their captions share."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from htl_stability.cache.evaluated import Evaluated
from htl_stability.estimates.propagation import ratio
from htl_stability.report.formats import MISSING, clip_name, number

REAL = ("table", "diabetes", "digits")
"""The kinds of population that are real data."""
UNDEFINED = "not defined"
_FIELD = re.compile(r"\{(\w+)\}")


class Sources(NamedTuple):
    """What a figure is made from."""

    experiments: Sequence[Evaluated]
    constructed: str | None

    @property
    def first(self) -> Evaluated:
        return self.experiments[0]


class Caption(NamedTuple):
    """What a figure says. A {key} in any of its texts stands for that entry of `numbers`."""

    point: str
    """One sentence that states what the figure shows, and changes if the results do."""
    text: str
    """At most about 60 words more."""
    numbers: dict[str, str]
    r"""A manuscript cites each as \htl{FIGURE/key}, whether or not the caption quotes it."""
    table: Sequence[Sequence[str]] = ()
    """Further numbers: a row of headings, then rows that each start with a label in words."""

    def filled(self) -> "Caption":
        """With the numbers in place, less each sentence or row that lacks them."""
        lacking = {key for key, value in self.numbers.items() if value in (UNDEFINED, MISSING)}

        def fill(text: str) -> str:
            return _FIELD.sub(
                lambda key: MISSING if key[1] in lacking else self.numbers.get(key[1], key[0]), text
            )

        sentences = re.split(r"(?<=\.) ", self.text)
        text = " ".join(s for s in sentences if lacking.isdisjoint(_FIELD.findall(s)))
        rows = [[fill(cell) for cell in row] for row in self.table]
        rows = [row for row in rows if set(row[1:]) - {MISSING, ""}]
        return Caption(fill(self.point), fill(text), self.numbers, rows if len(rows) > 1 else [])


class Drawn(NamedTuple):
    """What the report and the manuscript's files need to know of a figure."""

    name: str
    kind: str
    point: str
    text: str
    """The rest of the caption, with the config's note."""
    numbers: dict[str, str]
    table: Sequence[Sequence[str]]
    conditions: list[str]
    width: float
    """In inches."""
    slopes: list[dict[Any, Any]]
    """The rows of slopes.csv that it shows."""


def series(panel: str, name: str, x: Any, y: Any, se: Any = np.nan, **more: Any) -> pd.DataFrame:
    values = {"x": np.asarray(x), "y": np.asarray(y, float), "y_se": np.asarray(se, float)}
    return pd.DataFrame({"panel": panel, "series": name, **values, **more})


def measured(
    panel: str, name: str, cells: pd.DataFrame, x: str, y: str, **more: Any
) -> pd.DataFrame:
    """The column y of the cells against x, with its errors and whether each is unresolved."""
    unresolved = np.asarray(cells.get(f"{y}_unresolved", False))
    return series(panel, name, cells[x], cells[y], cells[f"{y}_se"], unresolved=unresolved, **more)


def stacked(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(list(parts), ignore_index=True)


def pick(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows with these values."""
    return table[np.all([table[column] == value for column, value in values.items()], axis=0)]


def span(values: Any, digits: int = 2) -> str:
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    if not len(values):
        return UNDEFINED
    return " to ".join(dict.fromkeys(number(v, digits) for v in (values.min(), values.max())))


def near_one(values: Any) -> str:
    """The range of ratios that lie near 1, where two digits would say too little."""
    return span(np.round(np.asarray(values, float), 2), 3) if largest(values) < 10 else span(values)


def over(table: pd.DataFrame, name: str, below: str = "measured") -> np.ndarray:
    """One series over another, in one panel's rows. NaN where the second is not positive."""
    top, bottom = (pick(table, series=each)["y"].to_numpy() for each in (name, below))
    return ratio(top, 0, bottom, 0)[0]


def looseness(table: pd.DataFrame, name: str, below: str = "measured") -> str:
    return span(over(table, name, below))


def largest(values: Any) -> float:
    """The largest that is not NaN, or NaN if there is none."""
    return float(pd.Series(values, dtype=float).max())


def smallest(values: Any) -> float:
    return -largest(-np.asarray(values, float))


def conditions(experiment: Evaluated, table: pd.DataFrame) -> str:
    """The experiment, what the figure holds fixed in it, and its replicates.

    A figure that rests on other samples than the cells' counts them in its column `replicates`.
    """
    held, cells = experiment.held, experiment.cells
    parts = [held.get("setting")]
    parts += [
        f"{s} = {number(float(held[k]), 8)}" for k, s in (("m", "m"), ("lambda", "λ")) if k in held
    ]
    parts += [f"C = {clip_name(held['clip_rule'])}"] if "clip_rule" in held else []
    counted = pick(table, experiment=experiment.name) if "replicates" in table else cells
    if counts := sorted(set(counted["replicates"].dropna().astype(int)) - {0}):
        ends = " to ".join(dict.fromkeys(f"{count:,}" for count in (counts[0], counts[-1])))
        parts.append("exact" if counted is cells and cells["exact"].all() else f"{ends} replicates")
    details = ", ".join(filter(None, parts))
    return (
        f"{experiment.title}{': ' if details else ''}{details}. {experiment.about['description']}"
    )
