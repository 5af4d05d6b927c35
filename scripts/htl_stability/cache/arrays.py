"""Named arrays in a bundle, bit for bit. A table is stored as its columns."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from htl_stability.cache.storage import read_members


def array_members(folder: str, arrays: Any) -> Iterator[tuple[str, bytes]]:
    """The members for a dict of arrays or a DataFrame."""
    for name, values in arrays.items():
        array, buffer = np.asarray(values), io.BytesIO()
        np.save(buffer, array.astype(str) if array.dtype == object else array)
        yield f"{folder}/{name}.npy", buffer.getvalue()


def read_arrays(path: str | Path, folder: str) -> dict[str, np.ndarray]:
    return {
        name.removesuffix(".npy"): np.load(io.BytesIO(content))
        for name, content in read_members(path, f"{folder}/").items()
    }
