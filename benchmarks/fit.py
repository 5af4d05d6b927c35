"""`fit` and its interval against scikit-learn's RidgeCV, on one thread and by processor time."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from htl_stability import fit
from htl_stability.populations.synthetic.linear import Linear
from sklearn.linear_model import RidgeCV
from threadpoolctl import threadpool_limits

SHAPES = [(50, 10), (100, 100), (500, 50), (5000, 5), (200_000, 20), (3000, 500), (300, 3000)]
NESTED_SHAPES = [(50, 10), (50, 200), (100, 20), (200, 50), (500, 20)]
LAMBDAS = np.geomspace(1e-4, 1, 12)
SECONDS = 0.15
"""A contender is repeated for this long, and its best of three such rounds counts."""

Contender = Callable[[np.ndarray, np.ndarray], object]


def ridge_cv(x: np.ndarray, r: np.ndarray, lambdas: np.ndarray) -> RidgeCV:
    return RidgeCV(len(x) * lambdas, fit_intercept=False).fit(x, r)


def nested_ridge_cv(x: np.ndarray, r: np.ndarray) -> list[np.ndarray]:
    model = RidgeCV(len(x) * LAMBDAS, fit_intercept=False)
    return [model.fit(np.delete(x, i, 0), np.delete(r, i)).predict(x[[i]]) for i in range(len(x))]


def loo_risk(x: np.ndarray, r: np.ndarray, lambdas: np.ndarray) -> float:
    """RidgeCV always computes its leave-one-out risk, so `fit` is asked for it too."""
    return fit(x, r, lam=lambdas).loo_risk


def interval(x: np.ndarray, r: np.ndarray) -> tuple[float, float]:
    return fit(x, r, lam=LAMBDAS).risk_interval()


def seconds_each(contenders: Sequence[Contender], m: int, d: int) -> np.ndarray:
    """The contenders take turns, so that they share any load."""
    data = Linear(points=m, dimension=d, spectrum=0, source_error=1).build()
    r = data.y - data.source

    def clock(run: Contender) -> float:
        start, calls = time.process_time(), 0
        while (spent := time.process_time() - start) < SECONDS:
            run(data.x, r)
            calls += 1
        return spent / calls

    return np.min([[clock(run) for run in contenders] for _ in range(3)], axis=0)


def table(shapes: Sequence[tuple[int, int]], pairs: dict[str, tuple[Contender, Contender]]) -> None:
    """Print our time, and how many times faster it is than scikit-learn's."""
    print("\n| m × d |", " | ".join(pairs), "|\n" + "|---" * (len(pairs) + 1) + "|")
    ratios = []
    for m, d in shapes:
        seconds = seconds_each([run for pair in pairs.values() for run in pair], m, d)
        ours, theirs = seconds[::2], seconds[1::2]
        ratios.append(theirs / ours)
        cells = (f"{b / a:.1f}× ({1000 * a:.3g} ms)" for a, b in zip(ours, theirs, strict=True))
        print(f"| {m:,} × {d:,} |", " | ".join(cells), "|", flush=True)
    means = (f"{math.exp(mean):.1f}×" for mean in np.log(ratios).mean(axis=0))
    print("| geometric mean |", " | ".join(means), "|")


def compare() -> None:
    grids = {"one λ": LAMBDAS[[5]], "12 values of λ": LAMBDAS}
    pairs: dict[str, tuple[Contender, Contender]] = {
        name: (partial(loo_risk, lambdas=grid), partial(ridge_cv, lambdas=grid))
        for name, grid in grids.items()
    }
    interval(np.eye(3), np.ones(3))  # imports SciPy, which is not timed for either side
    with threadpool_limits(1):
        table(SHAPES, pairs)
        table(NESTED_SHAPES, {"picking and the interval": (interval, nested_ridge_cv)})
