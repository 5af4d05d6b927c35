"""V̂ against V, and our interval against Wald's and nested cross-validation's, on twenty tasks.

Samples are drawn with replacement and fitted without a clip. The best λ is the one of least mean
risk on other samples. A width is relative to the spread of the errors R − R^loo: that is the width
of an interval which knew their 2.5% and 97.5% quantiles.
"""

import itertools

import numpy as np
import pandas as pd
import tasks
from htl_stability import Population, simulate
from htl_stability.engine.coverage import Intervals
from htl_stability.engine.samples import Drawn
from htl_stability.engine.simulation import observed
from htl_stability.estimates.confidence import Z95
from threadpoolctl import threadpool_limits

SIZES = (20, 50, 100)
LAMBDAS = np.geomspace(1e-5, 10, 13)
REPLICATES = 1000
FOLDS, REPEATS = 5, 10


def nested_cv(x: np.ndarray, r: np.ndarray, lam: float, rng: np.random.Generator) -> np.ndarray:
    """The 95% interval of Bates, Hastie and Tibshirani (2024), with its bias correction.

    Its standard error is kept between the naive one and √FOLDS times that. A block B is left out
    by the formula (P_BB)⁻¹t_B, which keeps the ridge.
    """
    m = len(x)
    p = np.linalg.inv(x @ x.T / (m * lam) + np.eye(m))
    folds = np.array([rng.permutation(m) for _ in range(REPEATS)]).reshape(REPEATS, FOLDS, -1)

    def losses(blocks: np.ndarray) -> np.ndarray:
        inner = p[blocks[..., None], blocks[..., None, :]]
        return np.linalg.solve(inner, (p @ r)[blocks][..., None])[..., 0] ** 2

    first, second = np.array(list(itertools.combinations(range(FOLDS), 2))).T
    both = losses(np.concatenate([folds[:, first], folds[:, second]], axis=-1))
    without = np.zeros((REPEATS, FOLDS, FOLDS))
    without[:, second, first], without[:, first, second] = np.moveaxis(
        both.reshape(REPEATS, len(first), 2, -1).mean(axis=-1), -1, 0
    )
    inner, outer = without.sum(axis=-1) / (FOLDS - 1), losses(folds)
    noise = outer.var(axis=-1, ddof=1) / folds.shape[-1]
    error = np.mean((inner - outer.mean(axis=-1)) ** 2 - noise) * (FOLDS - 1) / FOLDS
    naive = outer.var(ddof=1) / m
    half = Z95 * np.sqrt(np.clip(error, naive, FOLDS * naive))
    bias = (1 + (FOLDS - 2) / FOLDS) * (inner.mean() - outer.mean())
    return inner.mean() - bias + np.array([-half, half])


def measure(population: Population, m: int) -> dict[str, float]:
    pilot = simulate(population, m=m, lambdas=LAMBDAS, replicates=400, seed=1)
    best = int(pilot.risk.mean(axis=0).argmin())
    sampler, observer = (
        Drawn(population, m, seed=0),
        Intervals(population, np.array([np.inf]), 0.95),
    )
    record = observed(sampler, LAMBDAS, [observer], range(REPLICATES))
    at = {k: v[:, 0 if k.startswith("picked_") else best, 0] for k, v in record.items()}
    rng, x, r = np.random.default_rng(0), population.x, population.residuals
    samples = sampler(0, REPLICATES).rows
    ends = [nested_cv(x[rows], r[rows], LAMBDAS[best], rng) for rows in samples]
    at["cv_low"], at["cv_high"] = np.transpose(ends)

    squares, bounds = (at["risk"] - at["loo_risk"]) ** 2, at["moment_empirical"]
    ratio = bounds.mean() / squares.mean()
    se = (bounds - ratio * squares).std(ddof=1) / np.sqrt(REPLICATES) / squares.mean()
    flattered = record["loo_risk"].min(axis=1).mean()
    row = {"ratio": ratio, "ratio_se": se, "flattered": flattered / at["picked_risk"].mean()}
    row["nested"] = at["picked_loo_risk"].mean() / at["picked_risk"].mean()
    for when, method in [
        ("", ""),
        ("", "wald_"),
        ("", "cv_"),
        ("picked_", ""),
        ("picked_", "wald_"),
    ]:
        risk, low, high = at[f"{when}risk"], at[f"{when}{method}low"], at[f"{when}{method}high"]
        spread = np.ptp(np.quantile(risk - at[f"{when}loo_risk"], [0.025, 0.975]))
        row[f"{when}{method}coverage"] = np.mean((low <= risk) & (risk <= high))
        row[f"{when}{method}median_width"] = np.median(high - low) / spread
        row[f"{when}{method}mean_width"] = np.mean(high - low) / spread
    return row


def compare() -> None:
    with threadpool_limits(1):
        populations = {name: tasks.population(name) for name in tasks.NAMES}
        rows = {(m, name): measure(populations[name], m) for m in SIZES for name in tasks.NAMES}
    table = pd.DataFrame(rows).T
    print("\nV̂/V and our interval's coverage at the best λ, for each task and m")
    print(table[["ratio", "ratio_se", "coverage"]].unstack(0).round(2).to_string())
    for m in SIZES:
        here = table.loc[m]
        summary = here.agg(["median", "min", "idxmin", "max", "idxmax"]).T
        print(f"\nm = {m}, over the tasks\n{summary.to_string(float_format='{:.3f}'.format)}")
        for rival in ("wald", "cv"):
            wins = (here["coverage"] > here[f"{rival}_coverage"]).sum()
            print(f"ours covers more often than {rival} on {wins} of {len(here)} tasks")
