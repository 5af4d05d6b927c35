"""The table of cells: a row for each (λ, C) of one population and m, sampled or exact."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from htl_stability.estimates import means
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
    return {"m": m, "lambda": lambdas[:, None], "clip": clips, **vars(summary)}


def flattened(columns: dict[str, object]) -> Record:
    """Broadcast the columns against each other, as a table."""
    arrays = np.broadcast_arrays(*map(np.asarray, columns.values()))
    return {name: array.ravel() for name, array in zip(columns, arrays, strict=True)}


def measure_cells(
    keys: dict[str, object], records: Iterable[Record], deltas: Sequence[float] = (), kept: int = 0
) -> Measured:
    """Summarise pieces of replicates, which are exact if they have a `probability`.

    The table's quantiles are at the first δ. Given more, the rest are in `extra`. Quantiles and
    histograms of sampled replicates use the first `kept` or so.
    """
    running, first = means.Running(), []
    for record in map(means.derived, records):
        if "probability" in record or running.count < kept:
            first.append(record)
        if "probability" not in record:
            running.add(record)
    head = joined(first)
    probabilities, exact = head.get("probability"), "probability" in head
    averages = means.averaged(head, means.MEASURED, probabilities) if exact else running.summary()
    held = len(head["risk"])
    columns = keys | {"replicates": running.count or held, "exact": exact, "kept": held}
    columns |= averages | means.audit_summary(head, probabilities)
    tails = means.tails(head, deltas, probabilities) if deltas else {}
    columns |= {name: values[..., 0] for name, values in tails.items()}
    cells = flattened(columns | ({"delta": deltas[0]} if deltas else {}))
    if len(deltas) < 2:
        return Measured(cells, {})
    extra = {name: values[..., 1:] for name, values in tails.items()}
    extra |= _histograms(head["defect"], probabilities)
    for name in QUANTITIES:
        extra[f"{name}_jackknife"] = averages[name] if exact else running.jackknife(name)
    return Measured(cells, {k: v.reshape(len(cells["m"]), -1) for k, v in extra.items()})


def _histograms(defect: np.ndarray, probabilities: np.ndarray | None) -> Record:
    """The share of samples in each of BINS bins across each cell's range."""
    columns = defect.reshape(len(defect), -1).T
    low, high = columns.min(axis=1, keepdims=True), columns.max(axis=1, keepdims=True)
    places = (columns - low) / np.where(high > low, high - low, 1) * BINS
    bins = np.minimum(places.astype(int), BINS - 1)
    counts = np.array([np.bincount(row, probabilities, BINS) for row in bins])
    return {"shares": counts / counts.sum(axis=1, keepdims=True), "range": np.hstack([low, high])}
