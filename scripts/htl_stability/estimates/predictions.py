"""`TransferRidge`'s predictions for new rows of a real task, with their intervals."""

from collections.abc import Mapping

import numpy as np

from htl_stability.estimates.assessment import Predicted
from htl_stability.estimates.whole_table import by_date, sample_of
from htl_stability.learning.methods import weighted
from htl_stability.learning.transfer.diagnostics import outside
from htl_stability.learning.transfer.sample import Rows
from htl_stability.learning.transfer.scores import around, half_width
from htl_stability.populations.dataset import Task
from htl_stability.records import Record


def predict(
    task: Task, rows: Rows, level: float, unseen: Mapping[str, np.ndarray] | None = None
) -> tuple[Record, Predicted]:
    """The columns `prediction`, `low` and `high`. Too few rows give no interval.

    `unseen` is that of `NewRows`: encoded, an unseen level is in range in every column.
    """
    sample, kept = sample_of(task)
    model, half = weighted.fit(sample), np.full(len(rows), np.nan)
    if sample.can_nest:
        half[:] = half_width(sample, model.one_out, level)
    later = np.zeros(len(rows), bool)
    if task.date_name in task.feature_names:
        column = task.feature_names.index(task.date_name)
        later = rows.features[:, column] > sample.feature_scaler.high[column]
    if later.any() and (split := by_date(task, sample, kept)):
        # Leave-one-out fills in between known dates, which is easier than looking ahead.
        before, after, _ = split
        ahead = half_width(after, weighted.fit(before).predict(after.rows), level)
        half[later] = np.maximum(half[later], ahead)
    values = model.predict(rows)
    low, high = around(sample, values, half)

    beyond = np.column_stack([outside(sample, rows), *(unseen or {}).values()])
    names = [*task.feature_names, *task.source_names, *(unseen or {})]
    counts = beyond.sum(axis=0)
    where = [names[i] for i in np.argsort(-counts, kind="stable") if counts[i]]
    about = Predicted(len(rows), level, int(beyond.any(axis=1).sum()), where)
    return {"prediction": values, "low": low, "high": high}, about
