"""Transfer tasks cut from the data sets that scikit-learn ships. No row serves both sides."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from sklearn.datasets import load_diabetes, load_digits

from htl_stability.data.sources import source_predictions
from htl_stability.populations.dataset import Classes, Dataset, Task
from htl_stability.populations.scaling import standard_scaling, varying_columns


def diabetes(*, source_sex: int, model: str) -> Dataset:
    """Disease progression: the source is fitted on one sex, and the other is the target."""
    data = load_diabetes(scaled=False)
    is_source = data.data[:, 1] == source_sex
    x, y = np.delete(data.data, 1, axis=1), data.target
    return _dataset(
        x[~is_source],
        [name for name in data.feature_names if name != "sex"],
        y[~is_source],
        source_predictions(model, x[is_source], y[is_source], x[~is_source]),
        description=f"Diabetes, {model} source fitted on sex {source_sex}, target sex "
        f"{3 - source_sex}. Data: Efron, Hastie, Johnstone and Tibshirani (2004), "
        "via scikit-learn.",
    )


def digits(*, source_digits: Sequence[int], target_digits: Sequence[int], model: str) -> Dataset:
    """Tell two digits apart, labelled +1 and −1, with a source fitted on another pair."""
    images, labels = load_digits(return_X_y=True)

    def task(pair: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        chosen = np.isin(labels, pair)
        return images[chosen], np.where(labels[chosen] == pair[0], 1.0, -1.0)

    x, y = task(target_digits)
    source, target = ("/".join(map(str, pair)) for pair in (source_digits, target_digits))
    picked = (source, target) == ("2/7", "6/4")
    caveat = "These pairs were found by searching for a source that helps. " * picked
    return _dataset(
        x,
        [f"pixel {i}" for i in range(x.shape[1])],
        y,
        source_predictions(model, *task(source_digits), x),
        description=f"Digits, {model} source fitted on {source}, target {target}. {caveat}"
        "Data: Alpaydin and Kaynak (1998), UCI repository, via scikit-learn.",
        classes=Classes(str(target_digits[1]), str(target_digits[0]), -1.0, 1.0),
    )


def _dataset(
    x: np.ndarray,
    names: list[str],
    y: np.ndarray,
    source: np.ndarray,
    description: str,
    classes: Classes | None = None,
) -> Dataset:
    varying = varying_columns(x)
    names = list(compress(names, varying))
    task = Task(x[:, varying], names, y, source[:, None], ["source"], classes=classes)
    return Dataset(standard_scaling(x), y, source, description=description, task=task)
