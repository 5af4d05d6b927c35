"""Reduce a stack of symmetric matrices to tridiagonal form by Householder reflections."""

import math
from collections.abc import Callable

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.extending import get_cython_function_address
from scipy.linalg import cython_lapack

from htl_stability.engine.loops.compiler import OutMatrix, OutStack, compiled, formula, plus

SMALL = 128
"""Up to this size plain loops beat LAPACK, whose time goes on calling BLAS for each short row."""
NEGLIGIBLE = 1e-280
"""A row with a smaller sum of squares is lost in any ridge, and too near underflow to reflect."""


def tridiagonalise(matrices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each A = QᵀTQ, read its upper triangle and overwrite it with Q.

    Returns T's diagonal and the entries beside it, both (b, n); the last of those is 0.
    """
    samples, size, _ = matrices.shape
    diagonal, beside = np.zeros((2, samples, size))
    (_by_loops if size <= SMALL else _by_lapack)(matrices, diagonal, beside)
    return diagonal, beside


@formula
def _dot(first: np.ndarray, second: np.ndarray, count: int) -> float:
    total = 0.0
    for j in range(count):
        total = plus(total, first[j] * second[j])
    return total


@compiled
def _by_loops(matrices: OutStack, diagonal: OutMatrix, beside: OutMatrix) -> None:
    """From the last row up, row k of A is replaced by the v for which I − τvvᵀ clears it."""
    size = matrices.shape[1]
    a, tau, w = np.empty((size, size)), np.empty(size), np.empty(size)
    for s in range(len(matrices)):
        q = matrices[s]
        for i in range(size):
            for j in range(i, size):
                a[i, j] = a[j, i] = q[i, j]
                q[i, j] = q[j, i] = i == j
        for k in range(size - 1, 0, -1):
            v, diagonal[s, k] = a[k], a[k, k]
            square = _dot(v, v, k)
            beside[s, k - 1] = length = -math.copysign(math.sqrt(square), v[k - 1])
            tau[k] = 1 / (square - v[k - 1] * length) if square > NEGLIGIBLE else 0
            v[k - 1] -= length
            for i in range(k):
                w[i] = tau[k] * _dot(a[i], v, k)
            half = tau[k] / 2 * _dot(w, v, k)
            for i in range(k):
                w[i] -= half * v[i]
            for i in range(k):
                w_i, v_i = w[i], v[i]
                for j in range(k):
                    a[i, j] -= w_i * v[j] + v_i * w[j]
        diagonal[s, 0] = a[0, 0]
        for k in range(1, size):
            for i in range(k):
                along = tau[k] * _dot(q[i], a[k], k)
                for j in range(k):
                    q[i, j] -= along * a[k, j]


def _lapack(name: str, parameters: int) -> Callable[..., object]:
    """A routine of SciPy's LAPACK, which a compiled loop calls with pointers."""
    add_symbol(f"htl_{name}", get_cython_function_address(cython_lapack.__name__, name))
    return types.ExternalFunction(f"htl_{name}", types.void(*[types.voidptr] * parameters))


_dsytrd, _dorgtr = _lapack("dsytrd", 10), _lapack("dorgtr", 8)


@compiled
def _by_lapack(matrices: OutStack, diagonal: OutMatrix, beside: OutMatrix) -> None:
    size = matrices.shape[1]
    scales, work, lower = np.empty(size), np.empty(16 * size), np.array([ord("L")], np.uint8)
    n, room, status = np.array([[size], [len(work)], [0]], np.int32)
    for s in range(len(matrices)):
        matrix = lower.ctypes, n.ctypes, matrices[s].ctypes, n.ctypes
        rest = scales.ctypes, work.ctypes, room.ctypes, status.ctypes
        _dsytrd(*matrix, diagonal[s].ctypes, beside[s].ctypes, *rest)
        _dorgtr(*matrix, *rest)
