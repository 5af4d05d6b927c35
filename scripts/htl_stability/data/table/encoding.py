"""Features as a matrix: gaps filled and flagged, and a column for each level of a category."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder

from htl_stability.data.table.problems import Fix, check_size, quoted


class Encoder:
    """Fitted on one set of rows, and applied to any. A level that it never saw is all zeros."""

    def __init__(self, frame: pd.DataFrame) -> None:
        numeric = list(frame.select_dtypes(float))
        levels = {
            name: list(column.cat.remove_unused_categories().cat.categories)
            for name, column in frame.select_dtypes("category").items()
        }
        outputs = [(name, name) for name in numeric]
        outputs += [(name, f"{name} is missing") for name in numeric if frame[name].hasnans]
        outputs += [(n, f"{n} = {level or '(missing)'}") for n in levels for level in levels[n]]
        widest = max(levels, key=lambda name: len(levels[name]), default="")
        note = f" after one-hot encoding, most from {quoted(widest)}," * bool(levels)
        fix = Fix("ignore", [widest]) if levels else None
        check_size(frame.index.name, len(frame), len(outputs), note, fix)

        filler = SimpleImputer(strategy=_median, add_indicator=True, keep_empty_features=True)
        one_hot = OneHotEncoder(categories=list(levels.values()), handle_unknown="ignore")
        steps = [("numbers", filler, numeric), ("levels", one_hot, list(levels))]
        self._steps = ColumnTransformer(steps, sparse_threshold=0, verbose_feature_names_out=False)
        if outputs:
            self._steps.fit(frame)
        self._order = np.argsort(frame.columns.get_indexer([o for o, _ in outputs]), kind="stable")
        self.owners, self.names = np.array(outputs, object).reshape(-1, 2)[self._order].T
        """For each column of the matrix, in the file's order: the one it is from, and its name."""

    def __call__(self, frame: pd.DataFrame) -> np.ndarray:
        if frame.empty:
            return np.zeros((len(frame), len(self._order)))
        return self._steps.transform(frame).take(self._order, axis=1)


def _median(values: np.ndarray) -> float:
    return np.median(values) if len(values) else 0.0
