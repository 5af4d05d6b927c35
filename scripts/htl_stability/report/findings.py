"""What the report says, worked out from the tables."""

import itertools
from collections.abc import Sequence

import pandas as pd

from htl_stability.cache.evaluated import Evaluated
from htl_stability.report.formats import number
from htl_stability.theory.names import QUANTITIES, THEORIES


def headline(experiments: Sequence[Evaluated], claims: pd.DataFrame) -> dict[str, str]:
    cells = pd.concat([experiment.cells for experiment in experiments])
    counts = {"claims": len(claims), "cells": len(cells), "experiments": len(experiments)}
    counts |= {v: (claims["verdict"] == v).sum() for v in ("refuted", "consistent", "inapplicable")}
    numbers = {name: f"{count:,}" for name, count in counts.items()}
    # The cells in which all three bounds apply, and the theory's usual range of λ.
    shared = cells[
        cells["rate_moment_claimed"].notna() & (cells["moment"] > 0) & (cells["gamma"] > 0)
    ]
    numbers["compared_cells"] = f"{len(shared):,}"
    for quantity, theory in itertools.product(QUANTITIES, THEORIES):
        ratios = shared[f"{quantity}_{theory}"] / shared[quantity]
        numbers[f"median_{quantity}_{theory}"] = number(ratios.median(), 2)
    return numbers
