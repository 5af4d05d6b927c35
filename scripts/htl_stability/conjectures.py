"""A researcher's own bounds, each one decorated function in the file that the config names."""

import inspect
import re
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from htl_stability.errors import InputError
from htl_stability.theory.names import THEORIES
from htl_stability.theory.setting import Array, Bound, Setting, population_columns
from htl_stability.trial.checks import MEANS, Claim, Order, on_average

RESERVED = (*THEORIES, "se", "measured", "ceiling")


@dataclass(frozen=True)
class Conjecture:
    """quantity ≤ function(setting), or quantity = O(function(setting)) if it is a rate."""

    quantity: str
    function: Bound
    rate: bool

    @property
    def column(self) -> str:
        return f"{self.quantity}_{self.function.__name__}"

    def __call__(self, s: Setting) -> Array:
        return np.broadcast_to(np.asarray(self.function(s), dtype=float), s.m.shape)

    def claim(self) -> Claim:
        name = f"conjecture.{self.function.__name__}"
        statement = " ".join((inspect.getdoc(self.function) or self.column).split())
        if self.rate:
            return Claim(name, statement, "as coded", orders=(Order(self.quantity, self),))
        return Claim(name, statement, "as coded", (on_average(self.quantity, self),))


def conjecture(quantity: str, *, rate: bool = False) -> Callable[[Bound], Conjecture]:
    """Declare a function of a `Setting` to be a bound. It returns NaN where it does not apply."""
    if quantity not in MEANS:
        raise InputError(f"a conjecture bounds one of {', '.join(MEANS)}, not {quantity!r}")

    def declare(function: Bound) -> Conjecture:
        name = function.__name__
        if name in RESERVED or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
            raise InputError(f"a conjecture cannot be called {name!r}")
        return Conjecture(quantity, function, rate)

    return declare


def load_conjectures(path: str | None) -> list[Conjecture]:
    """Run the file, and try each of its conjectures once so that a slip shows before any work."""
    if path is None:
        return []
    names: dict[str, object] = {"__name__": "conjectures"}
    # It may import the modules beside it. Python would judge their bytecode by the second.
    sys.path.append(str(Path(path).resolve().parent))
    sys.dont_write_bytecode = True
    lam = np.array([0.1, 1])
    known = population_columns(np.array([0.1, 0.5]), 0.3, lam)
    trial = Setting(
        m=[2, 50], lam=lam, clip=[1, np.inf], source_risk=0.5, residual_bound=1, **known
    )
    try:
        exec(compile(Path(path).read_bytes(), path, "exec"), names)
        found = [value for value in names.values() if isinstance(value, Conjecture)]
        for each in found:
            each(trial)
    except Exception as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
        where = f"{path}, line {lines[-1]}" if lines else path
        raise InputError(f"{where}: {type(error).__name__}: {error}") from None
    if not found:
        raise InputError(f"{path} has no function decorated with @conjecture(...)")
    return found
