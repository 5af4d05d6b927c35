"""Join the experiments into the tables that users read."""

from collections.abc import Sequence

import pandas as pd

from htl_stability.cache.evaluated import Evaluated
from htl_stability.cache.storage import Members
from htl_stability.estimates import slopes
from htl_stability.estimates.means import MEASURED
from htl_stability.plan.params.tabulate import Params
from htl_stability.report.formats import csv_bytes
from htl_stability.theory.setting import POPULATION


def _stacked(experiments: Sequence[Evaluated], name: str) -> pd.DataFrame:
    tables = [experiment.table(name) for experiment in experiments]
    return pd.concat([table for table in tables if len(table)] or tables[:1], ignore_index=True)


def _starting(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """With these columns first, even if it has no rows."""
    return table.reindex(columns=list(dict.fromkeys([*columns, *table])))


def run(p: Params, threads: int) -> Members:
    experiments = [Evaluated(each.name, each.evaluated) for each in p.experiments]
    cells, about = _stacked(experiments, "cells"), experiments[0].about
    swept = sorted(
        {key for each in experiments for key in each.about["swept"]} - {"points", "dimension"}
    )
    keys = [
        "experiment",
        "m",
        "lambda",
        "clip",
        "clip_rule",
        "setting",
        *swept,
        "points",
        "dimension",
    ]
    source = ["source_risk", "residual_bound"]
    estimated = *MEASURED, "moment_empirical", "coverage"
    measured = [name + suffix for name in estimated for suffix in ("", "_se")]
    measured += ["coverage_replicates", "moment_averaged"]
    measured += ["moment_predicted", "exact", "tilted_replicates", "precision", "fell_short"]
    measured += [name for name in cells if name.endswith(("_unresolved", "_plain", "_plain_se"))]
    transfer = _stacked(experiments, "transfer")
    first = ["experiment", "m", "setting", "clip", "replicates", "source_risk"]
    methods = _stacked(experiments, "methods")
    compared = [name + end for name in ("risk", "gain") for end in ("", "_low", "_high")]
    fitted = _stacked(experiments, "slopes")[["experiment", *slopes.COLUMNS]]
    used = [(each.name, *column) for each in experiments for column in each.about["columns"]]
    tables = {
        "measurements": cells[[*keys, "replicates", *source, *measured, *POPULATION[1:]]],
        "bounds": cells[[*keys, *source, "delta", *about["bounds"]]],
        "rates": cells[[*keys, *about["rates"]]],
        "transfer": _starting(transfer, first),
        "methods": _starting(methods, ["experiment", "method", *compared]),
        "slopes": fitted.astype({"m": "Int64"}),
        "columns": pd.DataFrame(used, columns=["experiment", "column", "role", "treatment"]),
    }
    for name, table in tables.items():
        yield f"files/tables/{name}.csv", csv_bytes(table)
