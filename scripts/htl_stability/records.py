"""Named arrays that share their first axis: replicates, or the rows of a table."""

from collections.abc import Iterable

import numpy as np

Record = dict[str, np.ndarray]


def joined(records: Iterable[Record]) -> Record:
    """Records one after another. A name may be missing from the later ones."""
    parts: dict[str, list[np.ndarray]] = {}
    for record in records:
        for name, values in record.items():
            parts.setdefault(name, []).append(values)
    return {name: np.concatenate(values) for name, values in parts.items()}


def filled(records: Iterable[Record], most: int) -> Record:
    """`joined` for at most so many rows, without ever holding them twice."""
    whole: Record = {}
    ends: dict[str, int] = {}
    for record in records:
        for name, values in record.items():
            if name not in whole:
                whole[name], ends[name] = np.empty((most, *values.shape[1:]), values.dtype), 0
            start, ends[name] = ends[name], ends[name] + len(values)
            whole[name][start : ends[name]] = values
    return {name: values[: ends[name]] for name, values in whole.items()}
