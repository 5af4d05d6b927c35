"""`scaling: standard`, which brings numeric features into the unit ball."""

import numpy as np
from sklearn.preprocessing import StandardScaler

from htl_stability.learning.columns import differ


def varying_columns(x: np.ndarray) -> np.ndarray:
    """A mask of the columns that vary by more than rounding would explain."""
    return differ(x.min(axis=0), x.max(axis=0))


def standard_scaling(x: np.ndarray) -> np.ndarray:
    """Standardise the varying columns, append an intercept, and fit the rows into the unit ball.

    Rows longer than q, the 95th percentile of the norms, are pulled in to q, so one outlier cannot
    shrink the rest. Only then is the 1 appended and all divided by √(q² + 1), which leaves the
    intercept the same in every row.
    """
    features = x[:, varying_columns(x)].astype(float, copy=False)
    if not features.size:
        return np.ones((len(x), 1))
    features -= features[0].copy()  # so that the mean of a column far from 0 loses no digits
    features = StandardScaler(copy=False).fit_transform(features)
    norms = np.sqrt(np.vecdot(features, features))
    radius = np.percentile(norms, 95)
    longer = norms > radius
    features[longer] *= (radius / norms[longer])[:, None]
    scaled = np.ones((len(x), features.shape[1] + 1))
    scaled[:, :-1] = features
    scaled /= np.hypot(radius, 1)
    return scaled
