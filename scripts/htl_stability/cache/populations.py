"""A population as the later stages read it from the bundle of `stages.populate`."""

from htl_stability.cache.arrays import read_arrays
from htl_stability.cache.storage import read_json
from htl_stability.populations.population import Population
from htl_stability.populations.summary import Summary


def read_population(bundle: str) -> Population:
    return Population(**read_arrays(bundle, "population"))


def read_summary(bundle: str) -> Summary:
    return Summary(**read_json(bundle, "summary"))
