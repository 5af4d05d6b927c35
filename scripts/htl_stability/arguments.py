"""Checks on the library's arguments, which may be lists, arrays or pandas objects."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from htl_stability.errors import InputError

TIMES = np.datetime64 | np.timedelta64
"""NumPy would turn these into counts of some unit, and NaT into −9e18."""
ROUNDING = 1e-9
"""The relative slack allowed wherever a computed number is held against a limit."""


def numbers(name: str, value: ArrayLike, *, infinite: bool = False) -> np.ndarray:
    """A private copy of `value` as floats, with none missing."""
    try:
        # A list of rows may hold masks too. Plain arrays skip that, which takes time.
        given = value if type(value) is np.ndarray else np.ma.asanyarray(value)
        if given.dtype.kind in "cmM":
            raise TypeError("complex values" if given.dtype.kind == "c" else "dates or durations")
        if given.dtype == object and any(isinstance(v, TIMES) for v in np.asarray(given).flat):
            raise TypeError("dates or durations")
        array = np.array(given, dtype=float, order="C")
        array[getattr(given, "mask", False)] = np.nan
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold real numbers only ({error})") from None
    bad = np.isnan(array) if infinite else ~np.isfinite(array)
    if bad.any():
        where = f" at position {', '.join(map(str, np.argwhere(bad)[0]))}" if array.ndim else ""
        raise InputError(f"{name} has a missing or infinite value{where}")
    return array


def positive(
    name: str, value: ArrayLike, *, zero: bool = False, infinite: bool = False
) -> np.ndarray:
    """Numbers above zero, or from zero up."""
    array = numbers(name, value, infinite=infinite)
    if (array < 0 if zero else array <= 0).any():
        raise InputError(f"{name} must be {'at least' if zero else 'above'} 0, not {array.min()}")
    return array


def grid(name: str, array: np.ndarray) -> np.ndarray:
    """One value or a flat list of them, as a vector."""
    if array.ndim > 1 or array.size == 0:
        raise InputError(f"{name} must be a flat list of at least one number")
    return array.reshape(-1)


def whole(name: str, value: Any, least: int) -> int:
    """An integer of at least `least`."""
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {value!r}") from None
    if number < least:
        raise InputError(f"{name} must be at least {least}, not {number}")
    return number


def points(x: ArrayLike, **columns: ArrayLike | None) -> tuple[np.ndarray, ...]:
    """The matrix x and one value a row for each of `columns`; an omitted column is zero."""
    given: list[Any] = [x, *columns.values()]
    indexes = [value.index for value in given if hasattr(value, "iloc")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise InputError("the pandas arguments have different indexes, so their rows may not match")
    matrix = numbers("x", x)
    if matrix.ndim == 1:
        matrix = matrix[:, None]
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError(f"x must have shape (rows, features), not {matrix.shape}")
    vectors = []
    for name, value in columns.items():
        vector = np.zeros(len(matrix)) if value is None else numbers(name, value)
        if vector.shape not in {(len(matrix),), (len(matrix), 1)}:
            raise InputError(
                f"{name} must have one value for each of the {len(matrix)} rows of x, "
                f"not shape {vector.shape}"
            )
        vectors.append(vector.reshape(-1))
    return matrix, *vectors
