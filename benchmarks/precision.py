"""The estimators of docs/estimates.md: their intervals' coverage, and the time that they save."""

import math
import time
from collections.abc import Iterator

import numpy as np
from htl_stability import Population, simulate
from htl_stability.engine.samples import Enumerated
from htl_stability.engine.simulation import Stability, observed
from htl_stability.estimates import ladder, means
from htl_stability.estimates.climb import Climb
from htl_stability.estimates.confidence import Z95
from htl_stability.estimates.strata import Strata
from htl_stability.estimates.weighted import Estimates, Sums
from htl_stability.populations.synthetic.linear import Linear
from htl_stability.populations.synthetic.rare_errors import RareErrors
from htl_stability.populations.synthetic.rare_leverage import RareLeverage
from htl_stability.populations.synthetic.sphere import Sphere
from htl_stability.records import Record

NAMES = ("moment", "gamma", "risk")
RUNS = 1000
"""A coverage near 0.95 then has a standard error of 0.007."""
LONG_RUN = 65_536
"""Replicates in each stratum for a truth that cannot be enumerated: 256 times the fewest."""
WANTED = 0.002


def linear(dimension: int = 10, points: int = 2000) -> Population:
    return Population(*Linear(points=points, dimension=dimension).build())


def sphere(dimension: int) -> Population:
    return Population(*Sphere(directions=1000, dimension=dimension).build())


def rare_errors(probability: float, directions: int = 20, dimension: int = 3) -> Population:
    kind = RareErrors(directions=directions, dimension=dimension, probability=probability)
    return Population(*kind.build())


def lognormal(sigma: float) -> Population:
    x = linear(3, 100_000).x
    return Population(x, np.random.default_rng(1).lognormal(0, sigma, len(x)))


def biased(probability: float) -> Population:
    """The source is off by 1, which the fit corrects, and rarely by −1: r² is 1 everywhere."""
    return Population([[1.0], [1.0]], [1.0, -1.0], weights=[1 - probability, probability])


def cases() -> Iterator[tuple[str, Population, float]]:
    """Each population with its λ. C is ∞."""
    for sigma in (1, 1.5, 2):
        yield f"lognormal residuals, σ = {sigma}", lognormal(sigma), 0.1
    for p in (1e-2, 1e-4, 1e-6):
        yield f"rare errors, p = {p:g}", rare_errors(p, 1, 1), 0.1
    yield "rare errors in 20 directions, p = 1e-05", rare_errors(1e-5), 0.1
    for p in (1e-3, 1e-6):
        yield f"rare errors behind a biased source, p = {p:g}", biased(p), 0.001
    for lam in (1e-2, 1e-4):
        yield f"rare leverage, λ = {lam:g}", Population(*RareLeverage(lam=lam).build()), lam
    for lam in (0.1, 1e-3):
        yield f"linear, d = 10, λ = {lam:g}", linear(), lam
    yield "sphere, d = 4", sphere(4), 0.25


def estimated(
    population: Population,
    m: int,
    lam: float,
    seed: int,
    steps: list[ladder.Step],
    precision: float | None = None,
    clip: float = math.inf,
    names: tuple[str, ...] = ("moment", "gamma"),
) -> Estimates:
    strata = Strata(population, m, np.array([lam]), np.array([clip]), seed)
    return Climb(strata, steps, precision, names).finished()


def truth(population: Population, m: int, lam: float) -> tuple[np.ndarray, str]:
    """The values of NAMES, and how they were found."""
    if math.comb(m + len(population) - 1, m) > 200_000:
        long = estimated(population, m, lam, RUNS, [ladder.Step(LONG_RUN, LONG_RUN)])
        return np.array([long.columns[name].item() for name in NAMES]), "long run"
    sampler, observers = Enumerated(population, m), [Stability(population, np.array([math.inf]))]
    chances = sampler.probabilities
    record = means.derived(observed(sampler, np.array([lam]), observers, range(len(chances))))
    return np.array([chances @ record[name].ravel() for name in NAMES]), "enumerated"


def fewest(population: Population, m: int, lam: float) -> Iterator[Record]:
    """Runs of the fewest replicates. Those of one seed are as independent as different seeds'."""
    strata = Strata(population, m, np.array([lam]), np.array([math.inf]), 0)
    for first in range(0, RUNS * ladder.FEWEST, ladder.FEWEST):
        spans = (ladder.Piece(s, first, first + ladder.FEWEST) for s in ladder.Step._fields)
        yield Estimates(*(Sums.of(strata(piece), first) for piece in spans)).columns


def print_coverage(
    name: str, population: Population, m: int, lam: float, runs: list[Record]
) -> None:
    true, how = truth(population, m, lam)

    def column(suffix: str) -> np.ndarray:
        return np.array([[run[name + suffix].item() for name in NAMES] for run in runs])

    def covered(kind: str) -> np.ndarray:
        return (np.abs(column(kind) - true) <= Z95 * column(f"{kind}_se")).mean(axis=0)

    shares = " | ".join(f"{share:.2f}" for share in (*covered(""), covered("_plain")[0]))
    bias, unresolved = column("")[:, 0].mean() / true[0] - 1, column("_unresolved")[:, 0].mean()
    print(f"| {name} | {m} | {how} | {shares} | {bias:+.1%} | {unresolved:.0%} |", flush=True)


def coverage() -> None:
    heading = "\n| Population | m | truth | V | γ | risk | plain V | V's bias | V unresolved |\n"
    print(heading + "|---" * 9 + "|")
    for name, population, lam in cases():
        for m in (10, 200):
            print_coverage(name, population, m, lam, list(fewest(population, m, lam)))

    print(heading + "|---" * 9 + "|")
    four = Population([[1e-4, 0.0], [1.0, 0.0], [0.0, 1.0], [0.6, 0.8]], [1, -0.4, 0.3, 0.8])
    for name, population, m, lam in (
        ("linear, d = 10, λ = 1e-6", linear(), 10, 1e-6),
        ("four points, one near 0, λ = 1e-8", four, 30, 1e-8),
    ):
        print_coverage(f"{name}: fewest", population, m, lam, list(fewest(population, m, lam)))
        steps = ladder.ladder(100_000)
        runs = [estimated(population, m, lam, seed, steps, 0.1).columns for seed in range(300)]
        print_coverage(f"{name}: `precision: 0.1`", population, m, lam, runs)


def points() -> Iterator[tuple[str, Population, int, float]]:
    """Those of figures 1 to 3 of the default study, whose C is A."""
    for m in (100, 200, 500, 1000, 2000, 5000, 10_000):
        yield f"1: linear, m = {m}", linear(), m, 0.1
    for dimension in (4, 8, 16, 32, 64, 128):
        yield f"2: sphere, d = {dimension}", sphere(dimension), 2000, 1 / dimension
    for lam in (1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0):
        yield f"2: linear, λ = {lam:g}", linear(), 10_000, lam
    for p in (1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1):
        yield f"3: rare errors, p = {p:g}", rare_errors(p), 200, 0.1


def savings_at(population: Population, m: int, lam: float) -> tuple[float, float, float]:
    """Seconds for V to WANTED by plain averaging, by our variance, and by a whole run of ours.

    The first two are time per replicate × variance. The plain variance needs more replicates than
    the timing where errors are rare, so it is the weighted mean of (R − R^loo)⁴, less V².
    """
    clip, count = population.residual_bound, 2048
    start = time.process_time()
    simulate(population, m=m, lambdas=[lam], clips=[clip], replicates=count)
    each = (time.process_time() - start) / count

    start = time.process_time()
    strata = Strata(population, m, np.array([lam]), np.array([clip]), 0)
    runs = [strata(ladder.Piece(s, 0, count // 2)) for s in ladder.Step._fields]
    ours = Estimates(*(Sums.of(record, 0) for record in runs)).columns
    spent, moment = time.process_time() - start, ours["moment"].item()
    fourth = np.mean([r["weight"] * (r["risk"] - r["loo_risk"]).ravel() ** 4 for r in runs])

    start = time.process_time()
    estimated(population, m, lam, 1, ladder.ladder(10**6), WANTED, clip, ("moment",))
    whole = time.process_time() - start
    scaled = spent * (ours["moment_se"].item() / moment / WANTED) ** 2
    return each * (fourth / moment**2 - 1) / WANTED**2, scaled, whole


def savings() -> None:
    print("\n| Point | plain, s | time × variance | whole run |\n|---|---|---|---|")
    savings_at(linear(), 100, 0.1)  # loads the compiled loops
    ratios = []
    for name, population, m, lam in points():
        plain, *ours = savings_at(population, m, lam)
        ratios.append(plain / np.array(ours))
        print(f"| {name} | {plain:.3g} | {ratios[-1][0]:,.0f}× | {ratios[-1][1]:,.0f}× |")
    for name, row in (
        ("geometric mean", np.exp(np.log(ratios).mean(0))),
        ("worst", np.min(ratios, 0)),
    ):
        print(f"| {name} | | {row[0]:,.0f}× | {row[1]:,.0f}× |")
