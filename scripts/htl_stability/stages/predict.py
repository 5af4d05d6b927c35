"""Predict a table's new rows with `TransferRidge`, fitted to all its labelled rows."""

import numpy as np
import pandas as pd

from htl_stability.cache.storage import Members, json_member
from htl_stability.cache.tasks import read_task
from htl_stability.data.user_table import load_new_rows
from htl_stability.estimates.assessment import Predicted
from htl_stability.estimates.whole_table import sample_of
from htl_stability.learning.methods import weighted
from htl_stability.learning.transfer.diagnostics import outside
from htl_stability.learning.transfer.sample import Rows
from htl_stability.learning.transfer.scores import prediction_interval
from htl_stability.plan.params.predict import Params
from htl_stability.report.formats import csv_bytes


def run(p: Params, threads: int) -> Members:
    new, task = load_new_rows(p.options), read_task(p.population)
    rows, (sample, _) = (
        Rows(new.features, new.sources[:, : len(task.source_names)]),
        sample_of(task),
    )
    model = weighted.fit(sample)
    values = model.predict(rows)
    low, high = (
        prediction_interval(model, values, 1 - p.delta) if sample.can_nest else (np.nan,) * 2
    )
    columns = {"file": new.files, "row": new.rows, "prediction": values, "low": low, "high": high}
    yield f"files/predictions/{p.name}.csv", csv_bytes(pd.DataFrame(columns))
    beyond, names = outside(sample, rows), [*task.feature_names, *task.source_names]
    counts = beyond.sum(axis=0)
    where = [names[i] for i in np.argsort(-counts, kind="stable") if counts[i]]
    about = Predicted(len(rows), 1 - p.delta, int(beyond.any(axis=1).sum()), where)
    yield json_member("predicted", about._asdict())
