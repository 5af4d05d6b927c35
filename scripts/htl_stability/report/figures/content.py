"""The tidy tables behind the figures, and the words that their captions share."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from htl_stability.cache.evaluated import Evaluated
from htl_stability.report.formats import MISSING, clip_name, estimate, number
from htl_stability.theory.names import THEORIES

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


def series(panel: str, name: str, x: Any, y: Any, se: Any = np.nan, **more: Any) -> pd.DataFrame:
    values = {"x": np.asarray(x), "y": np.asarray(y, float), "y_se": np.asarray(se, float)}
    return pd.DataFrame({"panel": panel, "series": name, **values, **more})


def measured(
    panel: str, name: str, cells: pd.DataFrame, x: str, y: str, **more: Any
) -> pd.DataFrame:
    return series(panel, name, cells[x], cells[y], cells[f"{y}_se"], **more)


def stacked(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(list(parts), ignore_index=True)


def under_bounds(experiment: Evaluated, cells: pd.DataFrame, x: str, quantity: str) -> pd.DataFrame:
    """γ or V against x: measured, the three bounds, the conjectures and the trivial bound."""
    cells = cells.sort_values(x, kind="stable")
    own = [name for bounded, name in experiment.about["conjectures"] if bounded == quantity]
    ceiling = cells["largest_loss"] ** (1 if quantity == "gamma" else 2)
    return stacked(
        [
            measured(quantity, "measured", cells, x, quantity),
            *(series(quantity, n, cells[x], cells[f"{quantity}_{n}"]) for n in (*THEORIES, *own)),
            series(quantity, "ceiling", cells[x], ceiling),
        ]
    )


def with_slopes(experiment: Evaluated, x: str, quantity: str) -> pd.DataFrame:
    """`under_bounds`, with the fitted slope of each curve, and of each theory's O(·) rate."""
    table = under_bounds(experiment, experiment.cells, x, quantity)
    slopes = experiment.table("slopes")
    fits = slopes[(slopes["quantity"] == quantity) & (slopes["against"] == x)].to_dict("records")
    fit = fits[0] if fits else {}
    columns = {
        "slope": {"measured": "slope"} | {t: f"{t}_bound" for t in THEORIES},
        "slope_se": {"measured": "slope_se"},
        "rate_slope": {t: t for t in THEORIES},
    }
    for column, names in columns.items():
        table[column] = [fit.get(names.get(name, ""), np.nan) for name in table["series"]]
    return table.assign(experiment=experiment.name)


def pick(table: pd.DataFrame, **values: str) -> pd.DataFrame:
    """The rows with these values."""
    return table[np.all([table[column] == value for column, value in values.items()], axis=0)]


def slope(table: pd.DataFrame) -> str:
    """The measured slope of one panel's rows."""
    row = pick(table, series="measured").iloc[0]
    return UNDEFINED if np.isnan(row["slope"]) else estimate(row["slope"], row["slope_se"])


def span(values: Any, digits: int = 2) -> str:
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    if not len(values):
        return UNDEFINED
    return " to ".join(dict.fromkeys(number(v, digits) for v in (values.min(), values.max())))


def looseness(table: pd.DataFrame, name: str, below: str = "measured") -> str:
    """The range of one series over another, in one panel's rows."""
    top, bottom = (pick(table, series=each)["y"].to_numpy() for each in (name, below))
    return span(top / np.where(bottom > 0, bottom, np.nan))


def conditions(experiment: Evaluated) -> str:
    """The experiment, what the figure holds fixed in it, and its replicates."""
    held, cells = experiment.held, experiment.cells
    parts = [f"Experiment {experiment.name}", held.get("setting")]
    parts += [
        f"{s} = {number(float(held[k]), 8)}" for k, s in (("m", "m"), ("lambda", "λ")) if k in held
    ]
    parts += [f"C = {clip_name(held['clip_rule'])}"] if "clip_rule" in held else []
    count = "exact" if cells["exact"].all() else f"{cells['replicates'].iloc[0]:,} replicates"
    return f"{', '.join(filter(None, parts))}; {count}. {experiment.about['description']}"
