"""Whether transfer helps on a real task: what workflow/report/advice.html shows."""

import itertools
from collections.abc import Sequence
from typing import Any

import pandas as pd

from htl_stability.cache.evaluated import Evaluated
from htl_stability.estimates.confidence import student95

REAL = ("table", "diabetes", "digits")
"""The kinds of population for which the report answers whether transfer helps."""


NO_SOURCE = (
    "There is no source, so nothing is transferred: HTL is here ridge that shrinks towards 0, "
    "which differs from the target alone only in its intercept and clipping."
)


def _outcome(row: dict[str, Any]) -> str:
    margin = student95(row["replicates"]) * row["htl_gain_se"] + 1e-9 * row["target_risk"]
    return (
        "helps" if row["htl_gain"] > margin else "hurts" if row["htl_gain"] < -margin else "unclear"
    )


def _summary(rows: Sequence[dict[str, Any]]) -> str:
    """Where transfer helps and where it stops, by the paired 95% interval at each m."""
    words = {"helps": "helps", "hurts": "hurts", "unclear": "makes no clear difference"}
    parts = [
        f"{words[outcome]} at m = {', '.join(str(row['m']) for row in run)}"
        for outcome, run in itertools.groupby(rows, _outcome)
    ]
    helps = [_outcome(row) == "helps" for row in rows]
    if helps[-1]:
        ending = "It still helps at the largest m tried."
    elif any(helps):
        last = max(position for position, helped in enumerate(helps) if helped)
        ending = f"It stops helping between m = {rows[last]['m']} and m = {rows[last + 1]['m']}."
    else:
        ending = "It helps at no m tried."
    return f"Against the target alone, transfer {'; '.join(parts)}. {ending}"


def _wants_smaller_lambda(row: dict[str, Any], cells: pd.DataFrame) -> bool:
    """Leave-one-out often picks the grid's edge, and the risk has not levelled off there."""
    risks = cells.loc[cells["m"] == row["m"], "risk"].to_numpy()
    return row["htl_picks_smallest"] > 0.25 and (len(risks) < 2 or risks[0] < 0.99 * risks[1])


def answer(experiment: Evaluated) -> dict[str, Any]:
    """A real task's transfer rows, each with the cell at leave-one-out's median λ."""
    rows, cells = experiment.table("transfer").to_dict("records"), experiment.cells
    cells = cells[cells["clip_rule"] == cells["clip_rule"].iloc[0]]
    for row in rows:
        lam = min(row["htl_lambda"], cells["lambda"].max())
        row["cell"] = cells[(cells["m"] == row["m"]) & (cells["lambda"] == lam)].iloc[0].to_dict()
    return {
        "name": experiment.name,
        "own": experiment.about["kind"] == "table",
        "about": experiment.about,
        "rows": rows,
        "finding": _summary(rows) if experiment.about["has_source"] else NO_SOURCE,
        "exact": cells["exact"].all(),
        "smallest_lambda": cells["lambda"].min(),
        "grid_too_high": any(_wants_smaller_lambda(row, cells) for row in rows),
    }
