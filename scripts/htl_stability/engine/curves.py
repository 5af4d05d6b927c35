"""Learning curves: fit every method to many samples of m rows, and score it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from htl_stability.learning.methods import fit_each, htl
from htl_stability.learning.transfer.blend import Blend
from htl_stability.learning.transfer.by_groups import ByGroups
from htl_stability.learning.transfer.sample import Sample
from htl_stability.learning.transfer.scores import wrong
from htl_stability.limits import CURVE_SHARE
from htl_stability.records import Record

SCORED_ROWS, SCORED_POINTS = 1000, 20_000
"""Past so many other rows of a table, or points of a population, a random part is scored."""

Draw = tuple[Sample, Sample]
"""The rows to learn from, and those to score on."""


def fits_in(table: Sample, m: int) -> bool:
    """Whether every sample of m rows leaves other groups to score on."""
    return m <= CURVE_SHARE * len(table) and m + np.bincount(table.groups).max() <= len(table)


def from_table(table: Sample, m: int, replicates: int, seed: int) -> Iterator[Draw]:
    """Whole groups, without replacement, until there are m rows; and the rows of other groups."""
    sizes, order = np.bincount(table.groups), table.groups.argsort(kind="stable")
    starts = sizes.cumsum() - sizes
    for replicate in range(replicates):
        rng = np.random.default_rng([seed, m, replicate])
        groups = rng.choice(len(sizes), min(len(sizes), m + SCORED_ROWS), replace=False)
        ends = sizes[groups].cumsum()
        rows = order[
            np.arange(ends[-1]) + (starts[groups] - ends + sizes[groups]).repeat(sizes[groups])
        ]
        last = ends.searchsorted(m)
        rng.shuffle(rows[ends[last] - sizes[groups[last]] : ends[last]])  # it may not all fit
        yield table[rows[:m]], table[rng.permutation(rows[ends[last] :])[:SCORED_ROWS]]


def from_population(population: Sample, m: int, replicates: int, seed: int) -> Iterator[Draw]:
    """Independent draws, where a repeated point is a new row; and the whole population."""
    for replicate in range(replicates):
        rng, scored = np.random.default_rng([seed, m, replicate]), population
        rows = rng.choice(len(population), m, p=population.shares)
        if len(population) > SCORED_POINTS:
            scored = population[rng.choice(len(population), SCORED_POINTS, replace=False)]
        yield _drawn(population, rows), scored


def from_counts(population: Sample, counts: np.ndarray) -> Iterator[Draw]:
    """The same for given samples: how often each has each point, (samples, points)."""
    for each in counts:
        yield _drawn(population, np.arange(len(population)).repeat(each)), population


def _drawn(population: Sample, rows: np.ndarray) -> Sample:
    return replace(population[rows], weights=np.ones(len(rows)), groups=np.arange(len(rows)))


def _scored(
    sample: Sample, scored: Sample, source_names: Sequence[str]
) -> dict[str, np.ndarray | float]:
    fits = dict(fit_each(sample, source_names))
    fits = {"source": next(iter(fits.values()))} | fits
    fits["htl_unclipped"] = (
        htl.fit(replace(sample, clip=np.inf)) if sample.clip < np.inf else fits["htl"]
    )
    seen: dict[str, np.ndarray | float] = {}
    for name, fitted in fits.items():
        predictions = fitted.predict(scored.rows)
        seen[f"{name}_risk"] = scored.shares @ (predictions - scored.y) ** 2
        if scored.limits:
            seen[f"{name}_error_rate"] = scored.shares @ wrong(predictions, scored.y, scored.limits)
    target, algorithm = cast(Blend, fits["target"]), cast(Blend, fits["htl"])
    coefs = cast(ByGroups, algorithm.solvers[0]).coefs(np.ones((len(algorithm.risks), 1)))
    corrections = (coefs @ sample.points(scored.rows).T).clip(-sample.clip, sample.clip)
    return seen | {
        "target_choice": target.weights.argmax(),
        "htl_choice": algorithm.weights.argmax(),
        "loo_risks": algorithm.risks,
        "risks": (scored.y - scored.rows.sources[:, 0] - corrections) ** 2 @ scored.shares,
    }


def learning_curve(draws: Iterator[Draw], source_names: Sequence[str]) -> Record:
    """For each draw, METHOD_risk, and for two classes METHOD_error_rate.

    `target_choice` and `htl_choice` index the grid of λ, with ∞ last. `risks` and `loo_risks` are
    Algorithm 1's at every λ of it. `source` is the first source.
    """
    seen = [_scored(sample, scored, source_names) for sample, scored in draws]
    return {name: np.array([each[name] for each in seen]) for name in seen[0]}
