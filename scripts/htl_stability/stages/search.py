"""Search for counterexamples at one m."""

from htl_stability.cache.job import Job
from htl_stability.cache.storage import Members, json_member
from htl_stability.conjectures import load_conjectures
from htl_stability.trial.claims import CLAIMS
from htl_stability.trial.search import search


def run(job: Job) -> Members:
    settings = dict(job.settings)
    own = [each.claim() for each in load_conjectures(settings.pop("conjectures"))]
    best, tried = search([*CLAIMS, *own], **settings)
    found = [
        {
            "id": claim,
            "regime": regime,
            "ratio": float(witness.ratio),
            "refutes": witness.refutes,
            "cases": tried[claim],
            "m": witness.m,
            "lambda": witness.lam,
            "clip": witness.clip,
            "x": witness.population.x.tolist(),
            "y": witness.population.y.tolist(),
            "weight": witness.population.weights.tolist(),
        }
        for (claim, regime), witness in best.items()
    ]
    yield json_member("found", found)
