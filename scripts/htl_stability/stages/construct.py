"""Compute the exact constructions, which no config affects."""

import numpy as np

from htl_stability.cache.arrays import array_members
from htl_stability.cache.storage import Members
from htl_stability.plan.params.construct import Params
from htl_stability.records import joined
from htl_stability.trial.paths import attained_beta, path_cells, tame_cells


def run(p: Params, threads: int) -> Members:
    yield from array_members("paths", path_cells())
    yield from array_members("tame", tame_cells())
    # The construction needs m^(−2/3) ≪ λ ≪ 1.
    swaps = joined(attained_beta(10**6, lam) for lam in np.geomspace(1e-4, 1e-2, 9))
    yield from array_members("swaps", swaps)
