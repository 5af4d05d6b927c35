"""Copy a stack of samples out of a population's arrays, with each row scaled by a factor."""

import numpy as np

from htl_stability.engine.loops.compiler import Indices, Matrix, OutStack, compiled


def scaled_rows(x: np.ndarray, rows: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """x[rows], (b, k, d), times the scale (b, k)."""
    out = np.empty((*rows.shape, x.shape[1]))
    _scaled_rows(x, _unsigned(rows), scale, out)
    return out


def inner_products(
    gram: np.ndarray, rows: np.ndarray, scale: np.ndarray, fresh: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Those of the scaled rows with each other (the upper triangle only), and with fresh rows."""
    own, cross = (np.empty((*rows.shape, others.shape[1])) for others in (rows, fresh))
    _inner_products(gram, _unsigned(rows), scale, _unsigned(fresh), own, cross)
    return own, cross


def _unsigned(indices: np.ndarray) -> np.ndarray:
    """Then a compiled loop need not ask of each index whether it counts from the end."""
    return indices.astype(np.uintp, order="C")


@compiled
def _scaled_rows(x: Matrix, rows: Indices, scale: Matrix, out: OutStack) -> None:
    for s in range(len(rows)):
        for i in range(rows.shape[1]):
            row, factor = rows[s, i], scale[s, i]
            for j in range(x.shape[1]):
                out[s, i, j] = factor * x[row, j]


@compiled
def _inner_products(
    gram: Matrix, rows: Indices, scale: Matrix, fresh: Indices, own: OutStack, cross: OutStack
) -> None:
    for s in range(len(rows)):
        for i in range(rows.shape[1]):
            products, factor = gram[rows[s, i]], scale[s, i]
            for j in range(np.uintp(i), np.uintp(rows.shape[1])):
                own[s, i, j] = factor * scale[s, j] * products[rows[s, j]]
            for j in range(fresh.shape[1]):
                cross[s, i, j] = factor * products[fresh[s, j]]
