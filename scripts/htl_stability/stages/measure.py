"""Turn an experiment's replicates into estimates, reading them a piece at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from htl_stability.cache.arrays import array_members, read_arrays
from htl_stability.cache.job import Job
from htl_stability.cache.storage import Members, json_member, read_json
from htl_stability.estimates import means
from htl_stability.estimates.transfer import transfer_row
from htl_stability.records import Record, joined

STRIDE = 64 * means.GROUPS
DELTAS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
BINS = 40


def _strides(blocks: Sequence[str], replicates: int) -> Iterator[Record]:
    """The replicates in runs of STRIDE, so that sums do not depend on where blocks ended."""
    position, waiting = 0, []
    for block in blocks:
        for start, stop in read_json(block, "about")["pieces"]:
            piece = read_arrays(block, str(start)) if start <= position < stop else {}
            while piece and position < min(stop, replicates):
                end = min(stop, replicates, (position // STRIDE + 1) * STRIDE)
                waiting.append({k: v[position - start : end - start] for k, v in piece.items()})
                position = end
                if position % STRIDE == 0 or position == replicates:
                    yield means.derived(joined(waiting))
                    waiting = []


def _histograms(defect: np.ndarray, probabilities: np.ndarray | None) -> Record:
    """The share of samples in each of BINS bins across each cell's range."""
    columns = defect.reshape(len(defect), -1).T
    low, high = columns.min(axis=1, keepdims=True), columns.max(axis=1, keepdims=True)
    bins = np.minimum(
        ((columns - low) / np.where(high > low, high - low, 1) * BINS).astype(int), BINS - 1
    )
    counts = np.array([np.bincount(row, probabilities, BINS) for row in bins])
    return {"shares": counts / counts.sum(axis=1, keepdims=True), "range": np.hstack([low, high])}


def _cell(job: Job, number: int) -> dict[str, Any]:
    cell, blocks = job.settings["cells"][number], job.inputs[f"blocks {number}"]
    exact, about = cell["seed"] is None, read_json(blocks[0], "about")
    running, first = means.Running(), []
    for record in _strides(blocks, cell["replicates"]):
        if exact or running.count < job.settings["kept"]:
            first.append(record)
        running.add(record)
    head = joined(first)
    probabilities = head.get("probability")
    averages = means.averaged(head, means.MEASURED, probabilities) if exact else running.summary()

    population = read_json(job.input(f"population {number}"), "about")
    shape = {key: population[key] for key in ("points", "dimension")}
    shared = {"setting": cell["setting"], "m": cell["m"]}
    keys = shared | {
        "lambda": np.array(cell["lambdas"])[:, None],
        "clip": about["clips"],
        "clip_rule": [str(rule) for rule in cell["clips"]],
    }
    counts = {"replicates": cell["replicates"], "exact": exact, "kept": len(head["risk"])}
    source = {key: about[key] for key in ("source_risk", "residual_bound")}
    deltas = [job.settings["delta"], *DELTAS]
    tails = means.tails(head, deltas, probabilities)
    columns = keys | cell["swept"] | shape | counts | source | averages | {"delta": deltas[0]}
    columns |= means.audit_summary(head, probabilities) | {k: v[..., 0] for k, v in tails.items()}
    cells = pd.DataFrame(means.flattened(columns))
    extra = _histograms(head["defect"], probabilities) | {
        k: v[..., 1:].reshape(len(cells), -1) for k, v in tails.items()
    }
    for name in ("gamma", "moment"):
        left_out = averages[name][..., None] if exact else running.jackknife(name)
        extra[f"{name}_jackknife"] = left_out.reshape(len(cells), -1)
    transfer = []
    if cell["selecting"]:
        row = transfer_row(
            head, probabilities, cell["lambdas"], about["source_risk"], about["source_error_rate"]
        )
        transfer.append(shared | cell["swept"] | {"clip": about["clips"][0]} | row)
    return {"cells": cells, "extra": extra, "transfer": transfer, "population": population}


def run(job: Job) -> Members:
    parts = [_cell(job, number) for number in range(len(job.settings["cells"]))]
    swept = list(job.settings["cells"][0]["swept"])
    yield json_member("about", parts[0]["population"] | {"swept": swept, "deltas": DELTAS})
    yield from array_members("cells", pd.concat([part["cells"] for part in parts]))
    yield from array_members("extra", joined(part["extra"] for part in parts))
    yield from array_members(
        "transfer", pd.DataFrame([r for part in parts for r in part["transfer"]])
    )
