"""Draw the learning curves of every method on one experiment."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from htl_stability.cache.populations import read_population, read_summary
from htl_stability.cache.storage import Members, json_member
from htl_stability.cache.tasks import read_task
from htl_stability.engine import curves
from htl_stability.engine.samples import Enumerated
from htl_stability.estimates.transfer import transfer_row
from htl_stability.learning.transfer.sample import Rows, Sample
from htl_stability.plan.params.compare import Curve, Params


def _rows(p: Params, curve: Curve) -> Iterator[dict[str, object]]:
    population = read_population(curve.population)
    clip = read_summary(curve.population).clips([p.clip])[0]
    x, source, names = population.x, population.source[:, None], ["source"]
    if p.real:
        task = read_task(curve.population)
        rows = Rows(task.features, task.sources if task.source_names else source, x)
        whole, _ = Sample.of(rows, task.y, task.weights, task.groups)
        names = task.source_names or names
    else:
        whole = Sample.independent_rows(Rows(x, source, x), population.y, population.weights)
    for m in sorted(curve.drawn + curve.enumerated):
        table, probabilities = replace(whole, alphas=m * np.array(p.lambdas), clip=clip), None
        if m in curve.enumerated:
            every = Enumerated(population, m)
            probabilities, draws = every.probabilities, curves.from_counts(table, every.counts)
        elif not p.real:
            draws = curves.from_population(table, m, p.replicates, p.seed)
        elif curves.fits_in(table, m):
            draws = curves.from_table(table, m, p.replicates, p.seed)
        else:
            continue
        row = transfer_row(curves.learning_curve(draws, names), probabilities, p.lambdas)
        yield {"setting": curve.label, "m": m} | curve.swept | {"clip": clip} | row


def run(p: Params, threads: int) -> Members:
    yield json_member("transfer", [row for curve in p.curves for row in _rows(p, curve)])
