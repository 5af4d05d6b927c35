"""Sample the path on the sphere, which no config affects."""

from htl_stability.cache.arrays import array_members
from htl_stability.cache.storage import Members
from htl_stability.plan.params.sphere import Params
from htl_stability.trial.sphere import sphere_cells


def run(p: Params, threads: int) -> Members:
    yield from array_members("paths", sphere_cells())
