"""A real task in the bundle of `stages.populate`, for the stages that compare methods on it."""

import numpy as np

from htl_stability.cache.arrays import array_members, read_arrays
from htl_stability.cache.storage import Members, json_member, read_json
from htl_stability.populations.dataset import Classes, Task


def task_members(task: Task, *, has_source: bool) -> Members:
    """Only the rows that the population has: those of weight 0 are left out."""
    fields = vars(task) | (
        {} if has_source else {"sources": task.sources[:, :0], "source_names": []}
    )
    rows = slice(None) if task.weights is None else task.weights > 0
    arrays = {name: value[rows] for name, value in fields.items() if isinstance(value, np.ndarray)}
    yield from array_members("task", arrays)
    yield json_member("task", {name: fields[name] for name in fields if name not in arrays})


def read_task(bundle: str) -> Task:
    fields = read_json(bundle, "task") | read_arrays(bundle, "task")
    return Task(**fields | {"classes": fields["classes"] and Classes(*fields["classes"])})
