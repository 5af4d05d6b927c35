"""A user's own table as a `Dataset`. docs/table-formats.md says what is read and refused."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from htl_stability.arguments import ROUNDING
from htl_stability.data.sources import source_predictions
from htl_stability.data.table.dates import DATES
from htl_stability.data.table.encoding import Encoder
from htl_stability.data.table.examples import Examples, read_examples
from htl_stability.data.table.problems import TableError
from htl_stability.data.table.targets import PROBABILITIES
from htl_stability.data.table.uses import column_uses
from htl_stability.populations.dataset import Dataset, NewRows, Task
from htl_stability.populations.scaling import standard_scaling, varying_columns

READING_KEYS = ("separator", "decimal", "encoding", "date_order")


def load_table(spec: Mapping[str, Any]) -> Dataset:
    """Read the table that the settings of a `kind: table` population describe."""
    examples = read_examples(spec)
    y, (frame, sources) = examples.y, examples.rows(examples.known)
    encoder = Encoder(frame)
    encoded = encoder(frame)
    used = varying = varying_columns(encoded)
    if spec.get("scaling") == "none":
        used = varying | (encoder.names == encoder.owners)  # constant numbers stay
        x = _in_unit_ball(encoded[:, used], frame.index)
    else:
        x = standard_scaling(encoded)
    kept = set(encoder.owners[used])

    names = [str(source.values.name) for source in examples.sources]
    if spec.get("source_table"):
        names, (sources, origin) = ["source"], _fit_source(spec, examples, frame)
    elif names:
        origin = "the source's predictions are one of its columns"
        origin += f", read as {PROBABILITIES}" * (examples.sources[0].kind == PROBABILITIES)
    else:
        origin = "there is no source, so f′ = 0"
    size = f"{len(y):,} rows with {len(kept):,} feature{'s' * (len(kept) != 1)}"
    size += f" ({used.sum():,} after encoding)" * bool(used.sum() != len(kept))
    description = f"A table of {size}; {origin}."
    if aside := len(examples.known) - len(y):
        description += f" Set aside and predicted: {aside:,} row{'s' * (aside > 1)} with no target."

    date = next((n for n, f in examples.features.items() if f.kind == DATES and n in kept), None)
    task = Task(
        features=encoded if varying.all() else encoded[:, varying],
        feature_names=list(encoder.names[varying]),
        y=y,
        sources=sources,
        source_names=names,
        weights=examples.weights,
        groups=examples.groups,
        dates=frame[date].to_numpy(copy=True) if date else None,
        date_name=date,
        classes=examples.target.classes,
    )
    source = sources[:, 0] if names else np.zeros(len(y))
    return Dataset(
        x, y, source, task.weights, description, column_uses(examples, kept), task, aside
    )


def load_new_rows(spec: Mapping[str, Any]) -> NewRows:
    """The table's rows that have no target and then those of `predict`, encoded as its `Task`."""
    examples = read_examples(spec)
    (frame, _), (rows, sources) = examples.rows(examples.known), examples.rows(~examples.known)
    encoder = Encoder(frame)
    varying = varying_columns(encoder(frame))
    files = [str(spec["path"])] * len(rows)
    if path := spec.get("predict"):
        # The file need not have a feature that is constant in the table, unless a source needs it.
        needed = set(frame if spec.get("source_table") else encoder.owners[varying])
        features = {name: column for name, column in examples.features.items() if name in needed}
        keys = {key: spec.get(key) for key in ("source", *READING_KEYS)}
        keys |= {"path": path, "features": list(features)}
        new = read_examples(keys, replace(examples, features=features))
        more, more_sources = new.rows(~new.known)
        more = more.assign(**{name: frame[name].iloc[0] for name in frame if name not in needed})
        rows, sources = pd.concat([rows, more]), np.vstack([sources, more_sources])
        files += [str(path)] * len(more)
    if spec.get("source_table"):
        sources = _fit_source(spec, examples, rows)[0] if files else np.zeros((0, 1))
    unseen = {n: ~rows[n].isin(frame[n]).to_numpy() for n in frame.select_dtypes("category")}
    return NewRows(files, rows.index.to_numpy(), encoder(rows)[:, varying], sources, unseen)


def _in_unit_ball(x: np.ndarray, rows: pd.Index) -> np.ndarray:
    norms = np.linalg.norm(x, axis=1)
    worst = f", row {rows[norms.argmax()]}: the features have norm {norms.max():.10g}"
    if norms.max() > 1 + ROUNDING or not x.shape[1]:
        raise TableError(
            f"{rows.name}{worst if x.shape[1] else ': has no features'}, but `scaling: none` needs "
            "features in the unit ball. Rescale them, or set `scaling: standard`."
        )
    return x


def _fit_source(
    spec: Mapping[str, Any], target: Examples, wanted: pd.DataFrame
) -> tuple[np.ndarray, str]:
    """The predictions for `wanted` of a model fitted on the source table, and that in words."""
    file = target.table.rows.name
    if spec.get("source") or not target.features:
        raise TableError(f"{file}: `source_table` needs features, and no `source` beside it.")
    keys = {key: spec.get(key) for key in ("target", "sheet", *READING_KEYS)}
    keys |= {key: value for key, value in spec["source_table"].items() if value is not None}
    source = read_examples(keys | {"features": list(target.features)}, target)
    ours, theirs = target.rows(target.known)[0], source.rows(source.known)[0]
    both = pd.concat([ours, theirs]).rename_axis(theirs.index.name)
    for name in ours.select_dtypes("category"):
        both[name] = union_categoricals([ours[name], theirs[name]])
    encoder = Encoder(both)
    x, y = encoder(both), np.concatenate([target.y, source.y])

    # Coarse values can coincide, so only a large overlap is refused.
    hashes = pd.util.hash_pandas_object(pd.DataFrame(np.c_[x, y]), index=False).to_numpy()
    first, second = np.split(hashes, [len(ours)])
    shared, copies = len(np.intersect1d(first, second)), theirs.index[np.isin(second, first)]
    if 2 * shared > min(len(first), len(second)) or np.array_equal(np.sort(first), np.sort(second)):
        raise TableError(
            f"{copies.name}, row {copies[0]}: is also in {file}, and so are {len(copies) - 1:,} "
            "more. The source must never see target rows: give `source_table` other data."
        )
    model = keys.get("model") or "ridge"
    origin = f"the source is a {model} model fitted on a second table of {len(theirs):,} rows"
    origin += f", which repeats {shared:,} of the first table's rows" * bool(shared)
    predictions = source_predictions(model, x[len(ours) :], source.y, encoder(wanted))
    return predictions[:, None], origin
