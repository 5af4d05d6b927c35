"""What was done with each column, in words."""

import pandas as pd

from htl_stability.data.table.columns import CODES, WORDS, counts_rows
from htl_stability.data.table.examples import Examples
from htl_stability.data.table.numbers import ERROR, matching
from htl_stability.data.table.problems import quoted
from htl_stability.data.table.roles import is_unnamed
from htl_stability.populations.dataset import ColumnUse


def column_uses(examples: Examples, kept: set[str]) -> list[ColumnUse]:
    """What became of each column. `kept` names the features that are not constant."""
    roles, known, uses = examples.table.roles, examples.known, []
    for i, cells in enumerate(examples.table.columns):
        name, role, how = str(cells.name), "unused", examples.unused.get(i, "not in features")
        if i in roles.target:
            role, how = "target", examples.target.column.kind
            if classes := examples.target.classes:
                how += f"; {quoted(classes.positive)} is positive"
            how += _gaps_in(cells[~known], "set aside")
        elif i in roles.source:
            role, how = "source", examples.sources[roles.source.index(i)].kind
        elif i in roles.weight:
            role, how = "weight", "numeric"
        elif i in roles.features and name in kept:
            role, (values, how, order) = "feature", examples.features[name]
            cells, values = cells[known], values[known]
            how += f", read as {order}" * bool(order)
            if how in (WORDS, CODES):
                how = f"one-hot, {values.nunique():,} levels"
                how += _gaps_in(cells[values == ""], "as a level")
            elif len(cells) > 4 and i not in roles.listed and counts_rows(values):
                how += ", but it only counts the rows: consider `ignore`"
            elif values.hasnans:
                how += _gaps_in(cells[values.isna()], "filled with the median and flagged")
        elif i in roles.group:
            role, how = "group", "rows that share a value are left out together"
        elif i in roles.ignore or (i in roles.features and i not in examples.unused):
            how = "ignored" if i in roles.ignore else "constant, dropped"
        if not (is_unnamed(name) and how == "empty, dropped"):
            uses.append(ColumnUse(name or f"(column {i + 1})", role, how))
    return uses


def _gaps_in(cells: pd.Series, fate: str) -> str:
    errors = cells[matching(cells, ERROR)]
    among = f" (error cells such as {errors.iloc[0]}: {len(errors):,})" if len(errors) else ""
    return f"; {len(cells):,} gap{'s' * (len(cells) > 1)}{among} {fate}" * bool(len(cells))
