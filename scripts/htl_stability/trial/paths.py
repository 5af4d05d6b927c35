"""Exact constructions: the paths for O(·) statements, their tame cases, and the worst case for β.

Every population here has f′ = 0 and A = 1, so a rate's hidden constant cannot move along a path.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from htl_stability.estimates.cells import flattened
from htl_stability.populations.synthetic.lever import Lever
from htl_stability.records import Record, joined
from htl_stability.trial.expectations import sample_values
from htl_stability.trial.multisets import Multisets
from htl_stability.trial.refits import Cases, Clipped, Fitted

DELTA = 0.05
CLIPS = {"C = 1": 1.0, "C = ∞": np.inf}


class Pair(NamedTuple):
    """A population of two points on a line. The first is drawn with the given chance."""

    x: Sequence[float]
    residuals: Sequence[float]
    chance: float


ORDINARY = Pair([1.0, 0.5], [0.25, -1.0], 0.5)
NOISE = Pair([1.0, 1.0], [1.0, -1.0], 0.5)


def _leverage(lam: float) -> Pair:
    """The kind `rare_leverage`."""
    return Pair([1.0, np.sqrt(lam)], [1.0, 1.0], lam / 4)


def _rare_error(chance: float) -> Pair:
    return Pair([1.0, 1.0], [1.0, 0.0], chance)


class Path(NamedTuple):
    name: str
    steps: list[tuple[Pair, int, float]]
    """The population, m and λ."""
    short: bool = False
    """Whether V is still settling at its end, as with rare leverage, where it takes √λ ≪ 1."""


def paths() -> Iterator[Path]:
    sizes, scales = [4**n for n in range(1, 10)], 10 ** (np.arange(9) / 2)
    yield Path("m from 4 to 262144 at λ = 1/4", [(ORDINARY, m, 0.25) for m in sizes])
    yield Path("λ from 1 to 1e-4 at m = 10⁴", [(ORDINARY, 10**4, 1 / d) for d in scales])
    yield Path("λ from 1 to 1e4 at m = 10", [(ORDINARY, 10, d) for d in scales])
    rare = [(_rare_error(0.1 / d), 20, 0.1) for d in scales]
    yield Path("R′ from 0.1 to 1e-5, rare errors", rare)
    steps = [(_leverage(1 / d), 10**4, 1 / d) for d in scales]
    yield Path("λ from 1 to 1e-4, rare leverage", steps, short=True)
    for name, power in (("1/m", 1.0), ("1/√m", 0.5)):
        steps = [(_leverage(m**-power), m, m**-power) for m in sizes]
        yield Path(f"λ = {name}, m from 4 to 262144, rare leverage", steps, short=power < 1)


def labels(name: str, *, short: bool) -> Record:
    """The columns that put a row for each of CLIPS on a path."""
    names = np.array([f"{name}, {clip}" for clip in CLIPS])
    return {"path": names, "short": np.full(len(CLIPS), short)}


def _upper_quantile(values: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """The values (n,) that are exceeded with probability at most DELTA."""
    order = np.argsort(-values, axis=0)
    above = np.take_along_axis(probabilities, order, 0).cumsum(axis=0)
    rank = (above <= DELTA * (1 + 1e-9)).sum(axis=0, keepdims=True)
    return np.take_along_axis(values, np.take_along_axis(order, rank, 0), 0)[0]


def pair_cells(pair: Pair, m: int, lambdas: Sequence[float]) -> Record:
    """A row for each of CLIPS and each λ, with every quantity that a rate can be about."""
    each = np.ones(len(lambdas))
    columns = [pair.x, [0, 0]], pair.residuals, [pair.chance, 1 - pair.chance]
    x, residuals, weights = (np.multiply.outer(np.array(column), each) for column in columns)
    cases = Cases(x, residuals, weights, np.array(lambdas), np.outer([*CLIPS.values()], each))
    samples = Multisets.likely(m, pair.chance)
    probabilities = samples.probabilities(weights)
    by_clip = [
        {name: (probabilities * v).sum(axis=0) for name, v in values.items()}
        | {"loo_gap": _upper_quantile(np.sqrt(values["moment"]), probabilities)}
        for _, values in sample_values(cases, samples)
    ]
    found = {name: np.stack([row[name] for row in by_clip]) for name in by_clip[0]}
    return flattened({**cases.setting(m, 1), **found})


def path_cells() -> Record:
    """The cells along every path, in order."""
    return joined(
        pair_cells(pair, m, [lam]) | labels(path.name, short=path.short)
        for path in paths()
        for pair, m, lam in path.steps
    )


def tame_cells() -> Record:
    """Plain populations from m = 4 and λ = 1 onwards, which show the constant that a rate needs."""
    pairs, sizes = (ORDINARY, NOISE, _rare_error(0.01)), 4 ** np.arange(1, 7)
    lambdas = [0.25**n for n in range(7)]
    return joined(pair_cells(pair, int(m), lambdas) for pair, m in itertools.product(pairs, sizes))


def attained_beta(m: int, lam: float) -> Record:
    """One swap that nearly attains β, with C = A: what it does to a loss and to the defect.

    m − 1 points are at √λ·e₁, the last moves from (−e₁ + e₂)/√2 to (−e₁ − e₂)/√2, and e₂ is tested.
    """
    data, one = Lever(lam).build(), np.ones(1)
    weights = np.full((4, 1), 0.25)
    cases = Cases(data.x.T[..., None], data.y[:, None], weights, lam * one, one[None])
    samples = Multisets(np.array([[m - 1, 0, 1, 0], [m - 1, 1, 0, 0]]))
    models = Clipped(Fitted(cases, samples, m * cases.lam), one)
    changes = {"swap_loss": models.losses[:, 3], "swap_defect": models.defect}
    return flattened({**cases.setting(m, 2), **{k: abs(v[0] - v[1]) for k, v in changes.items()}})
