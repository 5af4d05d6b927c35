"""`simulate` against scikit-learn's RidgeCV, a plain NumPy loop and the floor, on one thread."""

import itertools
import math
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from htl_stability import Population, simulate
from htl_stability.populations.synthetic.linear import Linear
from sklearn.linear_model import RidgeCV
from threadpoolctl import threadpool_limits

SHAPES = list(itertools.product([20, 200, 1000, 5000], [5, 50, 500]))
NEARBY_SHAPES = list(itertools.product([30, 140, 700, 3500], [8, 70, 350]))
BINDING_SHAPES = [(18, 460), (30, 350)]
"""With a spectrum of 1 and a perfect source, C = A cuts some prediction in many samples."""
LAMBDAS = np.geomspace(1e-4, 1, 12)
POINTS = 4000
SECONDS = 1.5
"""RidgeCV and `simulate` get enough replicates to run this long, and their best of three counts."""
USUAL = 1000
"""They get at least `simulate`'s default number of replicates, if that takes under 5 s."""
BRIEFLY = 0.4


def draws(population: Population, m: int, replicates: int) -> np.ndarray:
    return np.random.default_rng(0).integers(len(population), size=(replicates, m))


def ridge_cv(population: Population, m: int, replicates: int) -> None:
    model = RidgeCV(alphas=m * LAMBDAS, fit_intercept=False, store_cv_results=True)
    for rows in draws(population, m, replicates):
        model.fit(population.x[rows], population.residuals[rows])


def floor(population: Population, m: int, replicates: int) -> None:
    """Gather, form the smaller Gram matrix, diagonalise."""
    rng, batch = np.random.default_rng(0), max(1, 2**16 // (m * population.x.shape[1]))
    for first in range(0, replicates, batch):
        rows = rng.integers(len(population), size=(min(batch, replicates - first), m))
        x = population.x.take(rows, axis=0)
        np.linalg.eigh(x @ x.mT if m <= x.shape[2] else x.mT @ x)


def plain_loop(population: Population, m: int, replicates: int) -> None:
    """The five quantities of `simulate`, one sample and one λ at a time."""
    pairs = min(m, 256)
    for rows in draws(population, m + pairs, replicates):
        x, fresh_x = np.split(population.x[rows], [m])
        r, fresh_r = np.split(population.residuals[rows], [m])
        u, singular, vt = np.linalg.svd(x, full_matrices=False)
        cross = (fresh_x @ vt.T) * u[:pairs]
        for alpha in m * LAMBDAS:
            gain = singular / (singular**2 + alpha)
            w = (gain * (r @ u)) @ vt
            training = r - x @ w
            left_out = training / (1 - u**2 @ (gain * singular))
            shifts = cross @ gain * left_out[:pairs]
            errors = fresh_x @ w - fresh_r
            for values in (population.x @ w - population.residuals, training, left_out, shifts):
                np.mean(values**2)
            np.mean(np.abs(errors**2 - (errors - shifts) ** 2))


def ours(population: Population, m: int, replicates: int, *, clipped: bool) -> None:
    """Includes building the population and its moments. As for RidgeCV, imports are not timed."""
    fresh = Population(population.x, population.y, population.source)
    clip = fresh.residual_bound if clipped else math.inf
    simulate(fresh, m=m, lambdas=LAMBDAS, clips=[clip], replicates=replicates)


def seconds_each(contenders: Sequence[tuple[Callable[[int], None], float]]) -> list[float]:
    """Seconds a replicate, with the contenders taking turns so that they share any load."""

    def clock(run: Callable[[int], None], replicates: int) -> float:
        start = time.perf_counter()
        run(replicates)
        return time.perf_counter() - start

    runs = []
    for run, seconds in contenders:
        replicates = 1
        while (spent := clock(run, replicates)) < 0.8 * seconds:
            replicates = math.ceil(replicates * seconds / spent)
        if seconds == SECONDS and replicates < USUAL and USUAL * spent / replicates < 5:
            replicates = USUAL
        runs.append((run, replicates))
    rounds = [[clock(run, count) / count for run, count in runs] for _ in range(3)]
    return list(np.min(rounds, axis=0))


def compare(
    shapes: Sequence[tuple[int, int]], spectrum: float = 0, source_error: float = 1
) -> None:
    """Print how many times faster than RidgeCV each contender is."""
    contenders: dict[str, tuple[Callable[..., None], float]] = {
        "RidgeCV": (ridge_cv, SECONDS),
        "unclipped": (partial(ours, clipped=False), SECONDS),
        "clipped": (partial(ours, clipped=True), SECONDS),
        "NumPy loop": (plain_loop, BRIEFLY),
        "floor": (floor, BRIEFLY),
    }
    print("\n| m × d | RidgeCV, ms |", " | ".join(list(contenders)[1:]), "|\n" + "|---" * 6 + "|")
    ratios = []
    with threadpool_limits(1):
        for m, d in shapes:
            data = Linear(
                points=POINTS,
                dimension=d,
                spectrum=spectrum,
                noise=0.5,
                source_error=source_error,
                seed=0,
            ).build()
            population = Population(data.x, data.y, data.source)
            base, *others = seconds_each(
                [(partial(f, population, m), t) for f, t in contenders.values()]
            )
            ratios.append(base / np.array(others))
            cells = " | ".join(f"{ratio:.1f}×" for ratio in ratios[-1])
            print(f"| {m} × {d} | {1000 * base:.3g} | {cells} |", flush=True)
    means = np.exp(np.log(ratios).mean(axis=0))
    print("| geometric mean | |", " | ".join(f"{mean:.1f}×" for mean in means), "|")
