"""The table of cells: a row for each (λ, C) of one population and m, sampled or exact."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from htl_stability.estimates import means
from htl_stability.estimates.weighted import POSITIVE, Estimates
from htl_stability.populations.summary import Summary
from htl_stability.records import Record, joined
from htl_stability.theory.names import QUANTITIES

BINS = 40


class Measured(NamedTuple):
    cells: Record
    extra: Record
    """Arrays with a row for each cell: quantiles at further δ, histograms and jackknife means."""


def cell_keys(
    summary: Summary, m: int, lambdas: np.ndarray, clips: np.ndarray
) -> dict[str, object]:
    """The columns that make a `Setting`, ready to broadcast to (lambdas, clips)."""
    return {"m": m, "lambda": lambdas[:, None], "clip": clips, **summary.columns(lambdas[:, None])}


def flattened(columns: Mapping[str, object]) -> Record:
    """Broadcast the columns against each other, as a table."""
    arrays = np.broadcast_arrays(*map(np.asarray, columns.values()))
    return {name: array.ravel() for name, array in zip(columns, arrays, strict=True)}


def measure_cells(
    keys: dict[str, object],
    records: Iterable[Record],
    deltas: Sequence[float] = (),
    estimates: Estimates | None = None,
) -> Measured:
    """Summarise every sample with its `probability`, or the first plain ones and the `estimates`.

    The table's quantiles are at the first δ. Given more, the rest are in `extra`.
    """
    head = means.derived(joined(records))
    probabilities = head.get("probability")
    averages = estimates.columns if estimates else _exact_columns(head)
    columns = keys | {"exact": estimates is None, "kept": len(head["risk"])}
    columns |= averages | means.audit_summary(head, probabilities)
    tails = means.tails(head, deltas, probabilities) if deltas else {}
    columns |= {name: values[..., 0] for name, values in tails.items()}
    cells = flattened(columns | ({"delta": deltas[0]} if deltas else {}))
    if len(deltas) < 2:
        return Measured(cells, {})
    extra = {name: values[..., 1:] for name, values in tails.items()}
    extra |= _histograms(head["defect"], probabilities)
    left_out = estimates.jackknife() if estimates else averages
    extra |= {f"{name}_jackknife": left_out[name] for name in QUANTITIES}
    return Measured(cells, {k: v.reshape(len(cells["m"]), -1) for k, v in extra.items()})


def stacked(parts: Sequence[Measured]) -> Measured:
    """One after another. Beside sampled cells, an exact one has the same mean in every group."""
    extra = {}
    for name in parts[0].extra:
        arrays = [part.extra[name] for part in parts]
        width = max(array.shape[1] for array in arrays)
        extra[name] = np.vstack([np.broadcast_to(a, (len(a), width)) for a in arrays])
    return Measured(joined(part.cells for part in parts), extra)


def _exact_columns(record: Record) -> Record:
    """The columns of `Estimates`, for an enumeration."""
    columns = {"replicates": np.array(len(record["risk"])), "tilted_replicates": np.array(0)}
    for name in means.MEASURED:
        mean, se = means.mean_and_se(record[name], record["probability"])
        columns |= {name: mean, f"{name}_se": se, f"{name}_plain": mean, f"{name}_plain_se": se}
    return columns | {f"{name}_unresolved": np.array(False) for name in POSITIVE}


def _histograms(defect: np.ndarray, probabilities: np.ndarray | None) -> Record:
    """The share of samples in each of BINS bins across each cell's range."""
    columns = defect.reshape(len(defect), -1).T
    low, high = columns.min(axis=1, keepdims=True), columns.max(axis=1, keepdims=True)
    places = (columns - low) / np.where(high > low, high - low, 1) * BINS
    bins = np.minimum(places.astype(int), BINS - 1)
    counts = np.array([np.bincount(row, probabilities, BINS) for row in bins])
    return {"shares": counts / counts.sum(axis=1, keepdims=True), "range": np.hstack([low, high])}
