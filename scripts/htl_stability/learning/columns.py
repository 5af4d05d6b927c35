"""Which columns are constant. Standardised, mere rounding would swamp the real features."""

import numpy as np

ROUNDING_SPREAD = 1e-13
"""A spreadsheet keeps 15 digits, and a few steps of arithmetic can spoil two more."""


def differ(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Whether columns with these extremes vary by more than rounding would explain."""
    return high - low > ROUNDING_SPREAD * np.maximum(np.abs(low), np.abs(high))
