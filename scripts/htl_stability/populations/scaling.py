"""`scaling: standard`, which brings numeric features into the unit ball."""

import numpy as np


def varying_columns(x: np.ndarray) -> np.ndarray:
    """A mask of the columns that are not constant."""
    return np.ptp(x, axis=0) > 0


def standard_scaling(x: np.ndarray) -> np.ndarray:
    """Standardise the varying columns, append a 1, and divide by the 95th percentile of the norms.

    Rows that are still outside the unit ball are pulled onto it, so one outlier cannot shrink the
    rest.
    """
    varying = varying_columns(x)
    scaled = np.ones((len(x), varying.sum() + 1))
    features = scaled[:, :-1]
    features[:] = x[:, varying]
    features -= features.mean(axis=0)
    features /= features.std(axis=0)
    norms = np.linalg.norm(scaled, axis=1)
    scaled /= np.maximum(norms, np.percentile(norms, 95))[:, None]
    return scaled
