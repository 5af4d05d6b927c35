"""Every method on all the rows of a real task, with intervals that cover the table's own luck."""

from dataclasses import replace

import numpy as np

from htl_stability.estimates.assessment import Assessment, Latest
from htl_stability.learning.methods import fit_each, weighted
from htl_stability.learning.transfer import scores
from htl_stability.learning.transfer.blend import Blend, least_risk
from htl_stability.learning.transfer.diagnostics import reproducing
from htl_stability.learning.transfer.family import INFINITE, NOTHING, Family
from htl_stability.learning.transfer.sample import Rows, Sample, counted
from htl_stability.populations.dataset import Task

LEVEL = 0.95
LATEST_SHARE, FEWEST_LATEST = 0.2, 5
"""The share of the rows that are scored from the earlier ones, and the fewest on each side."""
HALVINGS = 10
"""How many times a small table is cut in two, to see what its second half was worth."""

Table = list[dict[str, str | float]]


def sample_of(task: Task) -> tuple[Sample, np.ndarray]:
    """`Sample.of` for a task."""
    return Sample.of(Rows(task.features, task.sources), task.y, task.weights, task.groups)


def assess(task: Task) -> tuple[Table, Assessment]:
    """The rows of methods.csv, and what else the advice rests on."""
    sample, kept = sample_of(task)
    about = Assessment(
        rows=len(task.y if task.weights is None else counted(task.weights)),
        distinct=len(sample),
        groups=len(sample.group_weights),
        independent=sample.independent,
        folds=int(sample.folds.max()) + 1,
        variance=sample.variance,
        source_names=task.source_names,
        classes=task.classes,
        reproducing=[task.feature_names[column] for column in reproducing(sample)],
    )
    if not sample.can_nest:
        return [], about
    model = weighted.fit(sample)
    fits = fit_each(sample, task.source_names, weighted=model)
    predictions = {name: fitted.two_out() for name, fitted in fits}
    rows = scores.comparison(sample, predictions, LEVEL)
    own = scores.group_losses(sample, predictions["weighted"])

    def gain_over(other: Blend) -> scores.Estimate:
        gains = scores.group_losses(sample, other.two_out()) - own
        return scores.estimate(sample, gains, LEVEL, paired=True)

    average = Family(NOTHING, INFINITE, np.zeros((1, len(task.source_names))))
    about = replace(
        about,
        source_weights=model.slopes.tolist(),
        doubling=scores.estimate(sample, _halved(sample) - own, LEVEL, paired=True),
        over_average=gain_over(Blend(sample, [average], least_risk(sample))),
    )
    if task.source_names:
        # The gain over `target` would not show this, as part of that is the kernels'.
        alone = replace(sample, rows=Rows(sample.rows.features, sample.rows.sources[:, :0]))
        about = replace(about, transfer=gain_over(weighted.fit(alone)))
    if split := by_date(task, sample, kept):
        before, after, latest = split
        later = {n: f.predict(after.rows)[None] for n, f in fit_each(before, task.source_names)}
        for row, late in zip(rows, scores.comparison(after, later, LEVEL), strict=True):
            row |= {f"latest_{name}": value for name, value in late.items() if name != "method"}
        about = replace(about, latest=latest)
    return rows, about


def _halved(sample: Sample) -> np.ndarray:
    """Each group's loss under `weighted` fitted to the other half of the groups."""
    count, losses = len(sample.group_weights), []
    for turn in range(HALVINGS if sample.is_small else 1):
        first = (np.random.default_rng(turn).permutation(count) % 2 == 0)[sample.groups]
        predictions = np.empty(len(sample))
        for half in (first, ~first):
            predictions[~half] = weighted.fit(sample[half]).predict(sample.rows[~half])
        losses.append(scores.group_losses(sample, predictions[None])[0])
    return np.mean(losses, axis=0)


def by_date(task: Task, sample: Sample, kept: np.ndarray) -> tuple[Sample, Sample, Latest] | None:
    """The earlier and the latest rows of `sample_of(task)`, if it has dates and enough of both."""
    if task.dates is None:
        return None
    dates = task.dates[kept]
    known = np.sort(dates[~np.isnan(dates)])
    days = np.unique(known)[1:]
    if not len(days):
        return None
    start = days[np.abs(known.searchsorted(days) / len(known) - (1 - LATEST_SHARE)).argmin()]
    late, early = dates >= start, dates < start
    apart = early & ~np.isin(sample.groups, sample.groups[late])
    # Where most groups span both periods, as shops do, there is no keeping them apart.
    shared = bool(2 * apart.sum() < early.sum())
    early = early if shared else apart
    if min(early.sum(), late.sum()) < FEWEST_LATEST:
        return None
    before, after = sample[early], sample[late]
    if len(after.group_weights) < 2:
        return None
    day = str(np.datetime64(int(np.floor(start)), "D"))
    return before, after, Latest(str(task.date_name), day, len(after), shared)
