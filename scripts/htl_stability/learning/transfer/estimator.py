"""`TransferRidge`: the `weighted` method as a scikit-learn regressor."""

import copy
import math
from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from htl_stability.arguments import numbers, points, positive
from htl_stability.errors import InputError
from htl_stability.learning.methods import fit_each, weighted
from htl_stability.learning.transfer import scores
from htl_stability.learning.transfer.sample import Rows, Sample


class TransferRidge(RegressorMixin, BaseEstimator):
    """Kernel ridge regression that builds on existing models as far as they help.

    It averages over the trust in each source, over λ, and over linear and RBF kernels, weighted by
    leave-one-out. There is nothing to tune, and the features need no scaling.

    Parameters
    ----------
    source : list, optional
        The existing models. Each is a column of X that holds its predictions, by position or name;
        or a fitted estimator or a function, which is given X and is never refitted.

    Attributes
    ----------
    source_weights_ : array
        The multiple of each source that enters the prediction: 1 is full trust. In other units it
        includes the conversion.
    source_names_ : list of str
    risk_ : float
        The expected squared error on a new row, by nested leave-one-out. It is computed when first
        asked for, and is NaN with fewer than three independent rows.
    positive_class_
        Of a target with two values the later in sorted order, and otherwise None. Words are
        predicted as 0 to 1.
    """

    def __init__(self, source: Any = None) -> None:
        self.source = source

    def __sklearn_clone__(self) -> Self:
        """scikit-learn would clone the sources too, and so forget what they have learnt."""
        clone = type(self)(self.source)
        if hasattr(self, "_metadata_request"):
            clone._metadata_request = copy.deepcopy(self._metadata_request)
        return clone

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Rows with one value in `groups` are left out together, as copies of a row always are."""
        _refuse_dates(X)
        table, labels = validate_data(self, X, y, dtype=float)
        _refuse_masked(X, y, groups)
        values, codes = np.unique(labels, return_inverse=True)
        self._values = values
        self.positive_class_ = values.tolist()[1] if len(values) == 2 else None
        target = numbers("y", codes if isinstance(self.positive_class_, str) else labels)
        weights = None
        if sample_weight is not None:
            _, weights = points(table, sample_weight=np.asanyarray(sample_weight))
            weights = positive("sample_weight", weights, zero=True)
            if not weights.any():
                raise InputError("sample_weight is zero in every row")
        self._find_sources(table.shape[1])
        self._offsets, self._scales = np.zeros(len(self._sources)), np.ones(len(self._sources))
        rows = self._rows(X, table)
        if len(values) == 2 and (target.min() < 0 or target.max() > 1):
            low, high = rows.sources.min(axis=0), rows.sources.max(axis=0)
            probabilities = (low >= 0) & (low < high) & (high <= 1)
            self._offsets[probabilities], self._scales[probabilities] = target.min(), np.ptp(target)
            rows = Rows(rows.features, self._offsets + self._scales * rows.sources)
        self._sample, _ = Sample.of(rows, target, weights, _group_codes(groups, len(target)))
        self._blend = weighted.fit(self._sample)
        self.source_weights_ = self._blend.slopes
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        _refuse_dates(X)
        table = validate_data(self, X, dtype=float, reset=False)
        _refuse_masked(X)
        return self._blend.predict(self._rows(X, table))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R², with two words counted as 0 and 1."""
        check_is_fitted(self)
        if isinstance(self.positive_class_, str):
            if not np.isin(y, self._values).all():
                raise InputError(f"y must hold only {self._values.tolist()}, as it did in fit")
            y = np.asarray(y) == self.positive_class_
        return super().score(X, y, sample_weight)

    def predict_interval(self, X: ArrayLike, level: float = 0.95) -> tuple[np.ndarray, np.ndarray]:
        """(low, high) for each row. They hold this share of new rows' targets, on average."""
        held_out = self._nested().one_out
        half = scores.half_width(self._sample, held_out, _level(level))
        return scores.around(self._sample, self.predict(X), half)

    @property
    def risk_(self) -> float:
        check_is_fitted(self)
        if not self._sample.can_nest:
            return math.nan
        return float(self._sample.shares @ (self._sample.y - self._blend.one_out) ** 2)

    def risk_interval(self, level: float = 0.95) -> tuple[float, float]:
        """(low, high) for the true risk. It is approximate, and allows for the sample's luck."""
        predictions = self._nested().two_out()
        losses = scores.group_losses(self._sample, predictions)
        return scores.estimate(self._sample, losses, _level(level))[1:]

    def compare(self, level: float = 0.95) -> pd.DataFrame:
        """Each method's risk, and the gain: its risk less this model's, paired. With intervals."""
        self._nested()
        level, fits = (
            _level(level),
            fit_each(self._sample, self.source_names_, weighted=self._blend),
        )
        predictions = {name: fitted.two_out() for name, fitted in fits}
        return pd.DataFrame(scores.comparison(self._sample, predictions, level))

    def _nested(self) -> weighted.Blend:
        check_is_fitted(self)
        if not self._sample.can_nest:
            raise InputError("an interval needs at least three independent rows or groups")
        return self._blend

    def _find_sources(self, width: int) -> None:
        """Resolve each source to a column's position, or to a function of X."""
        given = [] if self.source is None else self.source
        if isinstance(given, str) or hasattr(given, "predict") or not isinstance(given, Iterable):
            given = [given]
        columns = list(getattr(self, "feature_names_in_", []))
        self._sources: list[Any] = []
        names = []
        for source in given:
            if isinstance(source, str):
                if source not in columns:
                    known = f"its columns are {columns}" if columns else "it has no column names"
                    raise InputError(f"the source {source!r} is not a column of X: {known}")
                source = columns.index(source)
            if isinstance(source, Integral) and not isinstance(source, bool):
                if not -width <= int(source) < width:
                    raise InputError(f"the source is column {source}, but X has {width} feature(s)")
                source = int(source) % width
                names.append(columns[source] if columns else str(source))
            elif hasattr(source, "predict") or callable(source):
                names.append(getattr(source, "__name__", type(source).__name__))
            else:
                raise InputError(
                    "a source is a column of X, a fitted estimator or a function, "
                    f"not {source!r}; put predictions in a column of X"
                )
            self._sources.append(source)
        self.source_names_ = [
            f"{name}[{place}]" if names.count(name) > 1 else name
            for place, name in enumerate(names)
        ]

    def _rows(self, given: ArrayLike, table: np.ndarray) -> Rows:
        sources = np.empty((len(table), len(self._sources)))
        for place, source in enumerate(self._sources):
            if isinstance(source, int):
                sources[:, place] = table[:, source]
                continue
            x = given if hasattr(given, "columns") else table
            if len(getattr(source, "classes_", ())) == 2 and hasattr(source, "predict_proba"):
                values = source.predict_proba(x)[:, 1]
            else:
                values = getattr(source, "predict", source)(x)
            sources[:, place] = points(table, source=values)[1]
        features = np.delete(table, [s for s in self._sources if isinstance(s, int)], axis=1)
        return Rows(features, self._offsets + self._scales * sources)


def _refuse_dates(table: Any) -> None:
    """scikit-learn's checks crash on them beside numbers, and can read NaT as one."""
    if isinstance(table, pd.DataFrame):
        for name, dtype in table.dtypes.items():
            if dtype.kind in "mM":
                raise InputError(
                    f"the column {name!r} holds dates or durations: "
                    "give them as numbers, such as days, with no missing value"
                )


def _refuse_masked(*arguments: Any) -> None:
    """scikit-learn's checks read masked entries and NaT as numbers."""
    for values in arguments:
        is_time = values is not None and np.asarray(values).dtype.kind in "mM"
        if np.ma.is_masked(values) or (is_time and np.isnat(np.asarray(values)).any()):
            raise InputError("the data has a missing value, masked or NaT")


def _group_codes(groups: Any, count: int) -> np.ndarray | None:
    if groups is None:
        return None
    if np.shape(groups) not in {(count,), (count, 1)}:
        raise InputError(f"groups must have one value for each of the {count} rows of X")
    codes = pd.factorize(np.asarray(groups, object).ravel())[0]
    if codes.min() < 0:
        raise InputError(f"groups has a missing value at position {codes.argmin()}")
    return codes


def _level(level: float) -> float:
    if np.ndim(level) or not 0 < numbers("level", level) < 1:
        raise InputError(f"level must be between 0 and 1, such as 0.95, not {level!r}")
    return float(level)
