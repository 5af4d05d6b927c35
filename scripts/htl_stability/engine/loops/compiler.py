"""Compile the few loops that NumPy cannot fuse, with Numba, and keep the machine code on disk."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import numba
import numpy as np
from llvmlite import binding
from numba import types
from numba.extending import register_jitable

# A compiled loop's parameter types: C-contiguous arrays that it reads, and those that it writes.
Vector = Annotated[np.ndarray, types.Array(types.float64, 1, "C", readonly=True)]
Matrix = Annotated[np.ndarray, types.Array(types.float64, 2, "C", readonly=True)]
Stack = Annotated[np.ndarray, types.Array(types.float64, 3, "C", readonly=True)]
Indices = Annotated[np.ndarray, types.Array(types.uintp, 2, "C", readonly=True)]
OutMatrix = Annotated[np.ndarray, types.float64[:, ::1]]
OutStack = Annotated[np.ndarray, types.float64[:, :, ::1]]
Real = Annotated[float, types.float64]
Flag = Annotated[bool, types.boolean]

_ARITHMETIC: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract"}}
"""Fused multiply-adds are allowed, but no reordering: formulas are arranged not to cancel."""

_COMPILER = numba.__version__, binding.llvm_version_info
_PROCESSOR = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()

formula = register_jitable(**_ARITHMETIC)
"""Marks a function that Python calls on arrays, and compiled loops call on numbers."""


@register_jitable(fastmath={"reassoc", "contract"})
def plus(total: float, term: float) -> float:
    """An addition that may be reordered, so that a loop can keep several running sums."""
    return total + term


def compiled(function: Callable[..., None]) -> Callable[..., None]:
    """Compile a function for its annotated types. It may call formulas of its own module only.

    Numba's cache notices no edit to another file, and jobs that fill it at the same moment can
    give one version's name to another's code. So each version gets a file name of its own.
    """
    sources = [Path(file).read_bytes() for file in (__file__, inspect.getfile(function))]
    version = repr([sources, _COMPILER, _PROCESSOR]).encode()
    function.__qualname__ += "_" + hashlib.sha256(version).hexdigest()[:12]
    parameters: Any = inspect.signature(function).parameters.values()
    signature = types.void(*(parameter.annotation.__metadata__[0] for parameter in parameters))
    try:
        return numba.njit(signature, cache=True, nogil=True, **_ARITHMETIC)(function)
    except (RuntimeError, OSError):  # nowhere to save it, as in a read-only container
        return numba.njit(signature, nogil=True, **_ARITHMETIC)(function)
