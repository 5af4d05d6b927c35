"""Sampled paths for the O(·) statements: the sphere with d = 1/λ, where γ grows as λ^−0.5.

No population small enough to enumerate can show that, since γ = O(√d/m). A replicate's γ is already
a mean over many pairs and hardly varies, so a few replicates give a close lower limit.
"""

import numpy as np

from htl_stability.engine.simulation import simulate
from htl_stability.estimates.cells import cell_keys, flattened
from htl_stability.populations.population import Population
from htl_stability.populations.summary import Summary
from htl_stability.populations.synthetic.sphere import Sphere
from htl_stability.records import Record, joined
from htl_stability.trial.betting import lower_limit
from htl_stability.trial.checks import MEANS
from htl_stability.trial.paths import CLIPS, labels
from htl_stability.trial.verdicts import FALSE_ALARM, SPHERE_SHARE

DIMENSIONS = [2**n for n in range(10)]
TIES = {"1/λ": 1.0, "1/(4λ)": 0.25}
"""d, and the product dλ. The second ends at λ = 1/m, rises further, and shares the first's fits."""
M, DIRECTIONS, REPLICATES = 2048, 2048, 64
LEVEL = FALSE_ALARM * SPHERE_SHARE / (len(DIMENSIONS) * len(TIES) * len(CLIPS) * len(MEANS))


def _step(dimension: int) -> Record:
    population = Population(*Sphere(DIRECTIONS, dimension).build())
    lambdas, clips = np.array([*TIES.values()]) / dimension, np.array([*CLIPS.values()])
    trials = simulate(population, m=M, lambdas=lambdas, clips=clips, replicates=REPLICATES)
    values = vars(trials) | {"moment": (trials.risk - trials.loo_risk) ** 2}
    columns = cell_keys(Summary.of(population), M, lambdas, clips)
    for name in MEANS:
        mean, se = values[name].mean(axis=0), values[name].std(axis=0, ddof=1) / REPLICATES**0.5
        floor = lower_limit(mean, se, REPLICATES, LEVEL)
        columns |= {name: mean, f"{name}_se": se, f"{name}_floor": floor}
    names = (f"the sphere with d = {tie} from 1 to {DIMENSIONS[-1]} at m = {M}" for tie in TIES)
    return flattened(columns) | joined(labels(name, short=True) for name in names)


def sphere_cells() -> Record:
    """The cells along the paths, in order."""
    return joined(map(_step, DIMENSIONS))
