"""Predict a table's new rows with `TransferRidge`, fitted to all its labelled rows."""

import pandas as pd

from htl_stability.cache.storage import Members, json_member
from htl_stability.cache.tasks import read_task
from htl_stability.data.user_table import load_new_rows
from htl_stability.estimates.predictions import predict
from htl_stability.learning.transfer.sample import Rows
from htl_stability.plan.params.predict import Params
from htl_stability.report.formats import csv_bytes


def run(p: Params, threads: int) -> Members:
    new, task = load_new_rows(p.options), read_task(p.population)
    sources = new.sources[:, : len(task.source_names)]  # none under `use_source: false`
    columns, about = predict(task, Rows(new.features, sources), 1 - p.delta, new.unseen)
    table = pd.DataFrame({"file": new.files, "row": new.rows, **columns})
    yield f"files/predictions/{p.name}.csv", csv_bytes(table)
    yield json_member("predicted", about._asdict())
