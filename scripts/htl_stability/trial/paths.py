"""Exact constructions: the paths that O(·) statements are tried along, and the worst case for β.

Every population here has f′ = 0 and A = 1, so a rate's hidden constant cannot move along a path.
"""

from collections.abc import Iterator

import numpy as np

from htl_stability.engine.audit import Audit
from htl_stability.engine.fits import Fits
from htl_stability.engine.samples import Samples
from htl_stability.estimates.cells import cell_keys, flattened
from htl_stability.populations.population import Population
from htl_stability.populations.summary import Summary
from htl_stability.populations.synthetic.lever import Lever
from htl_stability.populations.synthetic.rare_leverage import RareLeverage
from htl_stability.records import Record, joined
from htl_stability.trial.exact import exact_cells

DELTA = 0.05
CLIPS = np.array([1.0, np.inf])
Step = tuple[Population, int, float]


def _ordinary() -> Population:
    return Population([1.0, 0.5], [0.25, -1.0])


def _leverage(lam: float) -> Population:
    return Population(*RareLeverage(lam).build())


def _rare_error(probability: float) -> Population:
    return Population([1.0, 1.0], [0.0, 1.0], weights=[1 - probability, probability])


def paths() -> Iterator[tuple[str, list[Step]]]:
    """Each path's description and its steps."""
    sizes, decades = [4**n for n in range(1, 8)], 10.0 ** np.arange(5)
    yield "m from 4 to 16384 at λ = 1/4", [(_ordinary(), m, 0.25) for m in sizes]
    yield "λ from 1 to 1e-4 at m = 10⁴", [(_ordinary(), 10**4, 1 / d) for d in decades]
    yield "λ from 1 to 1e4 at m = 10", [(_ordinary(), 10, d) for d in decades]
    yield "R′ from 0.1 to 1e-5, rare errors", [(_rare_error(0.1 / d), 20, 0.1) for d in decades]
    yield "λ from 1 to 1e-4, rare leverage", [(_leverage(1 / d), 10**4, 1 / d) for d in decades]
    for name, power in (("1/m", 1.0), ("1/√m", 0.5)):
        steps = [(_leverage(m**-power), m, m**-power) for m in sizes]
        yield f"λ = {name}, m from 4 to 16384, rare leverage", steps


def path_cells() -> Record:
    """The exact cells along every path, in order, with C = 1 and with C = ∞."""
    return joined(
        exact_cells(population, m, np.array([lam]), CLIPS, DELTA)
        | {"path": np.array([f"{name}, C = 1", f"{name}, C = ∞"])}
        for name, steps in paths()
        for population, m, lam in steps
    )


def attained_beta(m: int, lam: float) -> Record:
    """The audit of one swap that nearly attains β, with C = A.

    m − 1 points are at √λ·e₁, the last moves from (−e₁ + e₂)/√2 to (−e₁ − e₂)/√2, and e₂ is tested.
    """
    population, lambdas, clips = Population(*Lever(lam).build()), np.array([lam]), CLIPS[:1]
    sample = Samples(
        rows=np.array([[0, 1, 2, 3]]),
        counts=np.array([[m - 1, 1, 0, 0]]),
        left=np.array([[1, 1]]),
        fresh=np.array([[2, 3]]),
        pair_weights=np.full(2, 0.5),
    )
    audit = Audit(population, clips)
    seen = audit.finish(audit.observe(Fits(population, sample, m, lambdas)))
    columns = cell_keys(Summary.of(population), m, lambdas, clips)
    return flattened(columns | {k: seen[k][0] for k in ("swap_loss", "swap_defect")})
