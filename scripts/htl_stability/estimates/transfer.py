"""One point of the learning curves: paired summaries over the samples of one size."""

import math
from collections.abc import Sequence

import numpy as np

from htl_stability.estimates.means import mean_and_se
from htl_stability.learning.leave_out import TIE, chosen
from htl_stability.records import Record


def transfer_row(
    record: Record, probabilities: np.ndarray | None, lambdas: Sequence[float]
) -> dict[str, float]:
    """One row of transfer.csv, from `engine.curves`. docs/outputs.md describes its columns."""
    count, grid = len(record["htl_risk"]), np.append(lambdas, math.inf)
    row: dict[str, float] = {"replicates": count}

    def put(name: str, values: np.ndarray) -> None:
        # Shifted, so that a constant comes out exactly, with an error of 0.
        mean, se = mean_and_se(values - values[0], probabilities)
        row[name], row[f"{name}_se"] = float(mean + values[0]), float(se)

    methods = [name.removesuffix("_risk") for name in record if name.endswith("_risk")]
    for method in methods:
        put(f"{method}_risk", record[f"{method}_risk"])
    for method in methods:
        risk = record[f"{method}_risk"]
        if method != "target":
            put(f"{method}_gain", record["target_risk"] - risk)
            put(f"{method}_wins", 1.0 * (risk < record["target_risk"] * (1 - TIE)))
        if method != "source":
            put(f"{method}_gain_over_source", record["source_risk"] - risk)
    for method in ("target", "htl"):
        choice = record[f"{method}_choice"]
        shares = np.bincount(choice, probabilities, len(grid))
        quartiles = np.searchsorted(shares.cumsum() / shares.sum(), [0.25, 0.5, 0.75])
        for suffix, index in zip(("_q1", "", "_q3"), quartiles, strict=True):
            row[f"{method}_lambda{suffix}"] = grid[index]
        for name, index in (
            ("smallest", 0),
            ("largest", len(grid) - 2),
            ("infinite", len(grid) - 1),
        ):
            put(f"{method}_picks_{name}", 1.0 * (choice == index))

    risks, loo_risks = record["risks"], record["loo_risks"]
    best = int(chosen(np.average(risks, axis=0, weights=probabilities)))
    optimism = (risks - loo_risks)[np.arange(count), record["htl_choice"]]
    row["best_lambda"] = grid[best]
    put("best_risk", risks[:, best])
    put("selection_cost", record["htl_risk"] - risks[:, best])
    put("gap_fixed", np.abs(risks - loo_risks)[:, best])
    put("gap_selected", np.abs(optimism))
    put("optimism", optimism)
    for name in record:
        if name.endswith("_error_rate"):
            put(name, record[name])
    return row
