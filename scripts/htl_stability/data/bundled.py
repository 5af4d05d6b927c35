"""Transfer tasks cut from the data sets that scikit-learn ships. No row serves both sides."""

from collections.abc import Sequence

import numpy as np
from sklearn.datasets import load_diabetes, load_digits

from htl_stability.data.sources import source_predictions
from htl_stability.populations.dataset import Dataset
from htl_stability.populations.scaling import standard_scaling


def diabetes(*, source_sex: int, model: str) -> Dataset:
    """Disease progression: the source is fitted on one sex, and the other is the target."""
    x, y = load_diabetes(return_X_y=True, scaled=False)
    is_source = x[:, 1] == source_sex
    x = np.delete(x, 1, axis=1)
    return Dataset(
        standard_scaling(x[~is_source]),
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
    return Dataset(
        standard_scaling(x),
        y,
        source_predictions(model, *task(source_digits), x),
        description=f"Digits, {model} source fitted on {source}, target {target}. {caveat}"
        "Data: Alpaydin and Kaynak (1998), UCI repository, via scikit-learn.",
    )
