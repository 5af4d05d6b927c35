"""Search for counterexamples at one m."""

from htl_stability.cache.storage import Members, json_member
from htl_stability.conjectures import load_conjectures
from htl_stability.plan.params.search import Found, Params
from htl_stability.trial.claims import CLAIMS
from htl_stability.trial.search import search


def run(p: Params, threads: int) -> Members:
    claims = [*CLAIMS, *(each.claim() for each in load_conjectures(p.conjectures))]
    best, tried = search(claims, m=p.m, points=p.points, evaluations=p.evaluations, seed=p.seed)
    found = [
        Found(
            claim=claim,
            regime=regime,
            ratio=float(witness.ratio),
            refutes=witness.refutes,
            cases=tried[claim],
            m=witness.m,
            lam=witness.lam,
            clip=witness.clip,
            x=witness.population.x.tolist(),
            y=witness.population.y.tolist(),
            weights=witness.population.weights.tolist(),
        )
        for (claim, regime), witness in best.items()
    ]
    yield json_member("found", [vars(each) for each in found])
