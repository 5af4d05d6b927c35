"""Does transfer help? Paired summaries of the samples on which leave-one-out chose λ."""

import math
from collections.abc import Sequence

import numpy as np

from htl_stability.engine.fields import METHODS
from htl_stability.estimates.means import mean_and_se
from htl_stability.records import Record


def transfer_row(
    record: Record,
    probabilities: np.ndarray | None,
    lambdas: Sequence[float],
    source_risk: float,
    source_error_rate: float,
) -> dict[str, float]:
    """One row of transfer.csv. docs/outputs.md describes its columns."""
    count, grid = len(record["htl_risk"]), np.append(lambdas, math.inf)
    row: dict[str, float] = {"replicates": count, "source_risk": source_risk}

    def put(name: str, values: np.ndarray) -> None:
        defined = ~np.isnan(values)
        mass = None if probabilities is None else probabilities[defined]
        enough = defined.sum() > 1 if mass is None else mass.sum() > 0
        mean, se = mean_and_se(values[defined], mass) if enough else (math.nan, math.nan)
        row[name], row[f"{name}_se"] = float(mean), float(se)

    for method in METHODS:
        put(f"{method}_risk", record[f"{method}_risk"])
    for method in METHODS[1:]:
        risk = record[f"{method}_risk"]
        put(f"{method}_gain", record["target_risk"] - risk)
        put(f"{method}_gain_over_source", source_risk - risk)
        put(f"{method}_wins", 1.0 * (risk < record["target_risk"] * (1 - 1e-9)))
    for method in METHODS[:2]:
        choice = record[f"{method}_choice"]
        shares = np.bincount(choice, probabilities, len(grid))
        quartiles = np.searchsorted(shares.cumsum() / shares.sum(), [0.25, 0.5, 0.75])
        for suffix, index in zip(("_q1", "", "_q3"), quartiles, strict=True):
            row[f"{method}_lambda{suffix}"] = grid[index]
        for name, index in (
            ("smallest", 0),
            ("largest", len(lambdas) - 1),
            ("infinite", len(lambdas)),
        ):
            put(f"{method}_picks_{name}", 1.0 * (choice == index))

    risks = np.column_stack([record["risk"][:count, :, 0], np.full(count, source_risk)])
    loo_risks = np.column_stack([record["loo_risk"][:count, :, 0], record["source_loo"]])
    best = int(np.average(risks, axis=0, weights=probabilities).argmin())
    row["best_lambda"] = grid[best]
    put("best_risk", risks[:, best])
    put("selection_cost", record["htl_risk"] - risks[:, best])
    put("gap_fixed", np.abs(risks - loo_risks)[:, best])
    put("gap_selected", np.abs(record["htl_risk"] - record["htl_loo"]))
    put("optimism", record["htl_risk"] - record["htl_loo"])
    for method in ("source", *METHODS):
        put(f"{method}_outside_risk", record[f"{method}_outside"])
    if "htl_error" in record:
        row["source_error_rate"] = source_error_rate
        for method in METHODS:
            put(f"{method}_error_rate", record[f"{method}_error"])
    return row
