"""A user's own table as a `Dataset`. docs/table-formats.md says what is read and refused."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from htl_stability.arguments import ROUNDING
from htl_stability.data.sources import source_predictions
from htl_stability.data.table.columns import CODES, WORDS, counts_rows
from htl_stability.data.table.dates import DATES
from htl_stability.data.table.encoding import Encoder
from htl_stability.data.table.examples import PROBABILITIES, Examples, read_examples
from htl_stability.data.table.numbers import ERROR, gaps, matching
from htl_stability.data.table.problems import TableError, quoted
from htl_stability.data.table.roles import is_unnamed
from htl_stability.populations.dataset import ColumnUse, Dataset, NewRows, Task
from htl_stability.populations.scaling import standard_scaling, varying_columns

READING_KEYS = ("sheet", "separator", "decimal", "encoding", "date_order")


def load_table(spec: Mapping[str, Any]) -> Dataset:
    """Read the table that the settings of a `kind: table` population describe."""
    spec = {key: value for key, value in spec.items() if value is not None}
    examples = read_examples(spec)
    known, features, table = examples.known, examples.features, examples.table
    frame = examples.frame[known]
    encoder = Encoder(frame)
    encoded = encoder(frame)
    used = varying = varying_columns(encoded)
    if spec.get("scaling", "standard") == "standard":
        x = standard_scaling(encoded)
    else:
        used = varying | (encoder.names == encoder.owners)  # constant numbers stay
        x = _in_unit_ball(encoded[:, used], frame.index)

    names = [str(source.values.name) for source in examples.sources]
    sources = _side_by_side(examples)[known]
    origin = "there is no source, so f′ = 0"
    if names:
        origin = "the source's predictions are one of its columns"
        origin = f"{len(names)} of its columns are sources" if names[1:] else origin
        origin += f", read as {PROBABILITIES}" * (examples.sources[0].kind == PROBABILITIES)
    if spec.get("source_table"):
        names, (sources, origin) = ["source"], _fit_source(spec, examples, frame)

    groups = None
    for cells in (table.columns[i][known] for i in table.roles.group):
        codes = pd.factorize(cells)[0]
        groups = pd.factorize(np.where(gaps(cells), -1 - np.arange(len(cells)), codes))[0]
    kept = set(encoder.owners[used])
    date = next((name for name in features if features[name].kind == DATES and name in kept), None)
    y = examples.target.values[known].to_numpy(copy=True)
    weights = None if examples.weights is None else examples.weights[known].to_numpy(copy=True)
    dates = frame[date].to_numpy(copy=True) if date else None
    matrix = encoded if varying.all() else encoded[:, varying], list(encoder.names[varying])
    task = Task(*matrix, y, sources, names, weights, groups, dates, date, examples.classes)

    size = f"{len(y):,} rows with {len(kept):,} feature{'s' * (len(kept) != 1)}"
    size += f" ({used.sum():,} after encoding)" * bool(used.sum() != len(kept))
    description = f"A table of {size}; {origin}."
    if aside := len(known) - len(y):
        description += f" Set aside and predicted: {aside:,} row{'s' * (aside > 1)} with no target."
    source = sources[:, 0] if names else np.zeros(len(y))
    return Dataset(x, y, source, weights, description, _uses(examples, kept), task)


def load_new_rows(spec: Mapping[str, Any]) -> NewRows:
    """The table's rows that have no target and then those of `predict`, encoded as its `Task`."""
    spec = {key: value for key, value in spec.items() if value is not None}
    examples = read_examples(spec)
    encoder = Encoder(frame := examples.frame[examples.known])
    varying = varying_columns(encoder(frame))
    rows, sources = examples.frame[~examples.known], _side_by_side(examples)[~examples.known]
    files = [str(spec["path"])] * len(rows)
    if path := spec.get("predict"):
        # The file need not have a feature that is constant in the table, unless a source needs it.
        needed = set(frame if "source_table" in spec else encoder.owners[varying])
        features = {name: column for name, column in examples.features.items() if name in needed}
        keys = {key: spec.get(key) for key in (*READING_KEYS[1:], "source")}
        keys |= {"path": path, "features": list(features)}
        new = read_examples(keys, replace(examples, features=features))
        filled = new.frame.assign(**{n: frame[n].iloc[0] for n in frame if n not in needed})
        rows, sources = pd.concat([rows, filled]), np.vstack([sources, _side_by_side(new)])
        files += [str(path)] * len(filled)
    if "source_table" in spec:
        sources = _fit_source(spec, examples, rows)[0] if files else np.zeros((0, 1))
    return NewRows(files, rows.index.to_numpy(), encoder(rows)[:, varying], sources)


def _side_by_side(examples: Examples) -> np.ndarray:
    shape = len(examples.sources), len(examples.table.rows)
    return np.array([source.values for source in examples.sources], float).reshape(shape).T


def _in_unit_ball(x: np.ndarray, rows: pd.Index) -> np.ndarray:
    norms = np.linalg.norm(x, axis=1)
    worst = f", row {rows[norms.argmax()]}: the features have norm {norms.max():.10g}"
    if norms.max() > 1 + ROUNDING or not x.shape[1]:
        raise TableError(
            f"{rows.name}{worst if x.shape[1] else ': has no features'}, but `scaling: none` needs "
            "features in the unit ball. Rescale them, or set `scaling: standard`."
        )
    return x


def _uses(examples: Examples, kept: set[str]) -> list[ColumnUse]:
    """What became of each column."""
    roles, uses = examples.table.roles, []
    for i, cells in enumerate(examples.table.columns):
        name, role, how = str(cells.name), "unused", examples.unused.get(i, "not in features")
        if i in roles.target:
            role, how = "target", examples.target.kind
            how += f"; {quoted(examples.classes.positive)} is positive" if examples.classes else ""
            how += _gaps_in(cells[~examples.known], "set aside")
        elif i in roles.source:
            role, how = "source", examples.sources[roles.source.index(i)].kind
        elif i in roles.weight:
            role, how = "weight", "numeric"
        elif i in roles.features and name in kept:
            role, (values, how, order) = "feature", examples.features[name]
            how += f", read as {order}" * bool(order)
            if how in (WORDS, CODES):
                how = f"one-hot, {values[examples.known].nunique():,} levels"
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


def _fit_source(
    spec: Mapping[str, Any], target: Examples, wanted: pd.DataFrame
) -> tuple[np.ndarray, str]:
    """The predictions for `wanted` of a model fitted on the source table, and that in words."""
    file = target.table.rows.name
    if spec.get("source") or not target.features:
        raise TableError(
            f"{file}: `source_table` needs features to fit, and no `source` beside it."
        )
    keys = {key: spec.get(key) for key in ("target", *READING_KEYS)}
    keys |= {key: value for key, value in spec["source_table"].items() if value is not None}
    source = read_examples(keys | {"features": list(target.features)}, target)
    ours, theirs = target.frame[target.known], source.frame[source.known]
    both = pd.concat([ours, theirs]).rename_axis(theirs.index.name)
    for name in ours.select_dtypes("category"):
        both[name] = union_categoricals([ours[name], theirs[name]])
    y = np.concatenate([target.target.values.dropna(), source.target.values.dropna()])
    encoder = Encoder(both)
    x = encoder(both)

    # Coarse values can coincide, so only a large overlap is refused.
    rows = pd.util.hash_pandas_object(pd.DataFrame(np.c_[x, y]), index=False).to_numpy()
    first, second = rows[: len(ours)], rows[len(ours) :]
    shared, copies = len(np.intersect1d(first, second)), theirs.index[np.isin(second, first)]
    if 2 * shared > min(len(first), len(second)) or np.array_equal(np.sort(first), np.sort(second)):
        raise TableError(
            f"{copies.name}, row {copies[0]}: is also in {file}, and so are {len(copies) - 1:,} "
            "more. The source must never see target rows: give `source_table` other data."
        )
    kind = keys.get("model") or "ridge"
    origin = f"the source is a {kind} model fitted on a second table of {len(theirs):,} rows"
    origin += f", which repeats {shared:,} of the first table's rows" * bool(shared)
    return source_predictions(kind, x[len(ours) :], y[len(ours) :], encoder(wanted))[
        :, None
    ], origin
