"""Standard errors of numbers that are worked out from other estimates."""

import numpy as np
from numpy.typing import ArrayLike


def ratio(
    top: ArrayLike, top_se: ArrayLike, bottom: ArrayLike, bottom_se: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """top / bottom and its error, both NaN unless bottom is positive.

    The two errors are added up, which is safe whatever their correlation.
    """
    below = np.asarray(bottom, float)
    below = np.where(below > 0, below, np.nan)
    value = np.asarray(top, float) / below
    return value, (np.asarray(top_se, float) + np.abs(value) * np.asarray(bottom_se)) / below


def share_errors(shares: np.ndarray, samples: int, exact: bool) -> np.ndarray:
    """The binomial error of the share of samples in each bin of a histogram."""
    return 0 * shares if exact else np.sqrt(shares * (1 - shares) / samples)
