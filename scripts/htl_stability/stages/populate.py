"""Build one population."""

from htl_stability.cache.arrays import array_members
from htl_stability.cache.storage import Members, json_member
from htl_stability.cache.tasks import task_members
from htl_stability.data.load import load_population
from htl_stability.plan.params.populate import Params
from htl_stability.populations.population import Population
from htl_stability.populations.summary import Summary


def run(p: Params, threads: int) -> Members:
    population, data = load_population(p.module, p.options)
    aside = "" if p.options["use_source"] else " The source is set aside, so f′ = 0."
    about = {
        "kind": p.kind,
        "points": len(population),
        "description": data.description + aside,
        "columns": data.columns,
        "has_source": bool(population.source.any()),
        "weighted": not population.uniform,
        "unlabelled": data.unlabelled,
    }
    yield json_member("about", about)
    arrays = {name: getattr(population, name) for name in ("x", "y", "source", "weights")}
    yield from array_members("population", arrays)
    if data.task:
        yield from task_members(data.task, has_source=p.options["use_source"])
    # As the simulations will see it: reading it back divides the weights by their sum again.
    yield json_member("summary", vars(Summary.of(Population(**arrays))))
