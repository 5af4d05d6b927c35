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
