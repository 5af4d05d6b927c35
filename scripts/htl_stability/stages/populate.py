"""Build one population."""

from htl_stability.cache.arrays import array_members
from htl_stability.cache.job import Job
from htl_stability.cache.storage import Members, json_member
from htl_stability.data.load import column_report, load_population


def run(job: Job) -> Members:
    population, data = load_population(job.modules[1], job.settings)
    job.verify()  # the file may have been saved again while it was read
    description = data.description
    if not job.settings["use_source"]:
        description += " The source is set aside, so f′ = 0."
    if data.columns:
        print(f"{job.label}: {column_report(data)}")
    about = {
        "kind": job.settings["kind"],
        "points": len(population),
        "dimension": population.x.shape[1],
        "description": description,
        "columns": data.columns,
        "has_source": bool(population.source.any()),
        "weighted": not population.uniform,
        "standard_scaling": job.settings.get("scaling") == "standard",
        "mean_residual": float(population.weights @ population.residuals),
    }
    yield json_member("about", about)
    yield from array_members("x", {"x": population.x})
    columns = {"y": population.y, "source": population.source, "weights": population.weights}
    yield from array_members("columns", columns)
