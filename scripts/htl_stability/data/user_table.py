"""A user's own table as a `Dataset`. docs/table-formats.md says what is read and refused."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from htl_stability.arguments import ROUNDING
from htl_stability.data.sources import source_predictions
from htl_stability.data.table.features import (
    ALIKE,
    Feature,
    counts_rows,
    encode,
    look_alikes,
    read_feature,
)
from htl_stability.data.table.files import read_table
from htl_stability.data.table.limits import LARGEST_VALUE, SMALLEST_TARGET
from htl_stability.data.table.numbers import NumberReader
from htl_stability.data.table.problems import Problems
from htl_stability.data.table.roles import is_unnamed
from htl_stability.data.table.totals import check_totals
from htl_stability.errors import InputError
from htl_stability.populations.dataset import ColumnUse, Dataset, Task
from htl_stability.populations.scaling import standard_scaling, varying_columns


@dataclass(frozen=True)
class Examples:
    """A table's checked values, before encoding and scaling."""

    values: dict[str, np.ndarray]  # by role: target, source and weight
    features: dict[str, Feature]
    categorical: list[str]  # the features that the config made so
    columns: list[ColumnUse]
    rows: np.ndarray
    file: str


def load_table(spec: Mapping[str, Any]) -> Dataset:
    """Read the table that the settings of a `kind: table` population describe."""
    if spec.get("source") and spec.get("source_table"):
        raise InputError(f"{spec['path']}: set `source` or `source_table`, not both.")
    standard = spec.get("scaling", "standard") == "standard"
    examples = _read_examples(spec, drop_constants=standard)
    y = examples.values["target"]
    used = {
        name: feature
        for name, feature in examples.features.items()
        if not _is_dropped(feature, standard)
    }
    x = encoded = encode(used, len(y), examples.file)
    size = f"{len(y):,} rows with {len(used):,} feature{'s' * (len(used) != 1)}"
    if x.shape[1] != len(used):
        size += f" ({x.shape[1]:,} after one-hot encoding)"
    if standard:
        x = standard_scaling(x)
    else:
        _check_unit_ball(x, examples)

    if spec.get("source_table"):
        source, origin = _fit_source(spec, examples)
    elif "source" in examples.values:
        source, origin = (
            examples.values["source"],
            "the source's predictions are one of its columns",
        )
    else:
        source, origin = np.zeros(len(y)), "there is no source, so f′ = 0"
    weights = examples.values.get("weight")
    names = [
        name if feature.levels is None else f"{name} = {level}"
        for name, feature in used.items()
        for level in feature.levels or [""]
    ]
    sources = ["source"] if spec.get("source") or spec.get("source_table") else []
    task = Task(encoded, names, y, source[:, None][:, : len(sources)], sources, weights)
    return Dataset(x, y, source, weights, f"A table of {size}; {origin}.", examples.columns, task)


def _read_examples(spec: Mapping[str, Any], drop_constants: bool = False) -> Examples:
    table = read_table(spec)
    names, roles, problems = table.names, table.roles, table.problems
    numbers = NumberReader(table, spec.get("decimal"))
    uses = dict.fromkeys(roles.ignored, ("unused", "ignored"))
    values = {}
    for role, column in roles.values.items():
        values[role] = np.array(numbers.parse(column))  # a copy, as Arrow's memory is read-only
        numbers.report(column, values[role], LARGEST_VALUE)
        uses[column] = role, "numeric"
    features = {}
    for column in roles.features:
        feature = read_feature(numbers, column)
        if isinstance(feature, str):
            uses[column] = "unused", feature
            continue
        features[names[column]] = feature
        if _is_dropped(feature, drop_constants):
            uses[column] = "unused", "constant, dropped"
        elif feature.levels is not None:
            uses[column] = "feature", f"one-hot, {feature.width:,} levels"
        elif len(table.rows) > 4 and column not in roles.listed and counts_rows(feature.values):
            uses[column] = "feature", "numeric, but it only counts the rows: consider `ignore`"
        else:
            uses[column] = "feature", "numeric"

    y = values["target"]
    if 0 < np.abs(y).max() < SMALLEST_TARGET:
        problems.add(
            f"every value is within ±{SMALLEST_TARGET:g}. Use smaller units.",
            column=names[roles.values["target"]],
        )
    if (weights := values.get("weight")) is not None:
        name = names[roles.values["weight"]]
        problems.add_rows(
            weights < 0, table.rows, name, lambda i: f"the `weight` {weights[i]:g} is negative."
        )
        if not weights.any():
            problems.add("every `weight` is zero. At least one must be positive.", column=name)
    if (np.abs(y) <= LARGEST_VALUE).all():
        check_totals(table, y, [f.values for f in features.values() if f.levels is None])
    problems.raise_any()

    columns = [
        ColumnUse(name or f"(column {i + 1})", *uses.get(i, ("unused", "not in features")))
        for i, name in enumerate(names)
        if not (is_unnamed(name) and uses.get(i) == ("unused", "empty, dropped"))
    ]
    categorical = [names[column] for column in roles.features if column in roles.categorical]
    return Examples(values, features, categorical, columns, table.rows, problems.file)


def _is_dropped(feature: Feature, drop_constants: bool) -> bool:
    return (drop_constants or feature.levels is not None) and not varying_columns(feature.values)


def _check_unit_ball(x: np.ndarray, examples: Examples) -> None:
    problems = Problems(examples.file)
    if not x.shape[1]:
        problems.add("has no features, which `scaling: none` needs. Set `scaling: standard`.")
    norms = np.linalg.norm(x, axis=1)
    problems.add_rows(
        norms > 1 + ROUNDING,
        examples.rows,
        None,
        lambda i: (
            f"the features have norm {norms[i]:.10g}, outside the unit ball that `scaling: none` "
            "needs. Rescale them, or set `scaling: standard`."
        ),
    )
    problems.raise_any()


def _fit_source(spec: Mapping[str, Any], target: Examples) -> tuple[np.ndarray, str]:
    """The predictions of a model fitted on the source table, and where they are from in words."""
    if not target.features:
        raise InputError(f"{target.file}: has no features, so `source_table` has nothing to fit.")
    settings = {
        key: spec.get(key) for key in ("target", "sheet", "separator", "decimal", "encoding")
    }
    settings |= {key: value for key, value in spec["source_table"].items() if value is not None}
    settings |= {"features": list(target.features), "categorical": target.categorical}
    source = _read_examples(settings)

    stacked = {}
    for (name, ours), (their_name, theirs) in zip(
        target.features.items(), source.features.items(), strict=True
    ):
        if (ours.levels is None) != (theirs.levels is None):
            raise InputError(
                f"{source.file}, column {their_name!r}: holds numbers in one table and text in "
                "the other. Correct it, or add it to `categorical` or `ignore`."
            )
        stacked[name] = _stack(ours, theirs)
        levels = stacked[name].levels or []
        if name not in target.categorical and (alike := look_alikes(levels)):
            raise InputError(
                f"{source.file}, column {their_name!r}: {levels[alike[1]]!r} here and "
                f"{levels[alike[0]]!r} in {target.file} {ALIKE}"
            )
    rows, source_y = len(target.rows), source.values["target"]
    x = encode(stacked, rows + len(source_y), source.file)
    shared = _shared_rows(x, target, source)
    model = spec["source_table"].get("model") or "ridge"
    origin = f"the source is a {model} model fitted on a second table of {len(source_y):,} rows"
    if shared:
        origin += f", which repeats {shared:,} of the first table's rows"
    return source_predictions(model, x[rows:], source_y, x[:rows]), origin


def _stack(first: Feature, second: Feature) -> Feature:
    """One feature for the rows of both tables, with the levels of either."""
    if first.levels is None or second.levels is None:
        return Feature(np.concatenate([first.values, second.values]))
    levels = list(dict.fromkeys(first.levels + second.levels))
    code = {level: position for position, level in enumerate(levels)}
    recoded = np.array([code[level] for level in second.levels])[second.values]
    return Feature(np.concatenate([first.values, recoded]), levels)


def _shared_rows(x: np.ndarray, target: Examples, source: Examples) -> int:
    """How many distinct rows both tables hold. Refuses more than coarse values would explain."""
    y = np.concatenate([target.values["target"], source.values["target"]])
    keys = [(hash(row.tobytes()), value) for row, value in zip(x, y.tolist(), strict=True)]
    ours, theirs = keys[: len(target.rows)], keys[len(target.rows) :]
    shared = set(ours) & set(theirs)
    if 2 * len(shared) > min(len(ours), len(theirs)) or sorted(ours) == sorted(theirs):
        first = next(i for i, key in enumerate(theirs) if key in shared)
        raise InputError(
            f"{source.file}, row {source.rows[first]}: is also in {target.file}, and so are "
            f"{sum(key in shared for key in theirs) - 1:,} more. The source must never see "
            "target rows: give `source_table` other data."
        )
    return len(shared)
