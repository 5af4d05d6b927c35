"""Compare the learning methods on all the rows of a real task."""

from htl_stability.cache.storage import Members, json_member
from htl_stability.cache.tasks import read_task
from htl_stability.estimates.whole_table import assess
from htl_stability.plan.params.assess import Params


def run(p: Params, threads: int) -> Members:
    rows, about = assess(read_task(p.population))
    yield json_member("methods", rows)
    yield json_member("assessment", vars(about))
