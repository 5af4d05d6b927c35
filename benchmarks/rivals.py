"""The seven things that a scikit-learn user would try with an old model and m new labels."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from htl_stability.populations.dataset import Task
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler
from tasks import CACHE

RIVALS = ["source", "shifted", "recalibrated", "target", "residuals", "feature", "free feature"]
ALPHAS = np.logspace(-3, 5, 17)
FREE = 1e4
"""A column so many times longer than the others is as good as unpenalised."""


def splits(task: Task, m: int, replicates: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Samples of m rows drawn without replacement, each with all the other rows."""
    for replicate in range(replicates):
        order = np.random.default_rng([m, replicate]).permutation(len(task.y))
        yield order[:m], order[m:]


def _risks(task: Task, sample: np.ndarray, rest: np.ndarray) -> list[float]:
    y, source = task.y, task.sources[:, 0]
    both = np.column_stack([task.features, source])
    both = StandardScaler().fit(both[sample]).transform(both)
    x, scaled = both[:, :-1], both[:, -1:]

    def ridge(columns: np.ndarray, target: np.ndarray) -> np.ndarray:
        return RidgeCV(ALPHAS).fit(columns[sample], target[sample]).predict(columns[rest])

    predictions = [
        source[rest],
        source[rest] + np.mean((y - source)[sample]),
        ridge(FREE * scaled, y),
        ridge(x, y),
        source[rest] + ridge(x, y - source),
        ridge(both, y),
        ridge(np.hstack([x, FREE * scaled]), y),
    ]
    return [np.mean((y[rest] - each) ** 2) for each in predictions]


def rival_risks(task: Task, m: int, replicates: int) -> np.ndarray:
    """(replicates, rivals), on the samples of `splits`. They are kept in the temporary folder."""
    table = np.column_stack([task.features, task.sources, task.y])
    key = Path(__file__).read_bytes() + table.tobytes()
    path = CACHE / f"rivals-{hashlib.sha256(key).hexdigest()[:16]}-{m}-{replicates}.npy"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        np.save(path, [_risks(task, *split) for split in splits(task, m, replicates)])
    return np.load(path)
