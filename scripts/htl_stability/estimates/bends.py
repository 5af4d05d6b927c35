"""Whether a curve is straight on logarithmic axes, so that one exponent describes it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from htl_stability.estimates.confidence import Z95

BEND = 0.25
"""Half the gap between two theories' exponents. Local slopes that differ by more are a bend."""


class Bend(NamedTuple):
    local_low: float
    local_high: float
    """The least and the greatest slope between neighbouring points."""
    bends: bool
    """Two of those slopes differ by more than BEND, beyond their sampling errors."""


def bend(x: ArrayLike, y: ArrayLike, se: ArrayLike = 0.0) -> Bend:
    """Of the points with a positive y. Neighbours' errors are taken to be independent."""
    points = np.column_stack(np.broadcast_arrays(x, y, se)).astype(float)
    points = points[points[:, 1] > 0]
    xs, ys, errors = points[np.unique(points[:, 0], return_index=True)[1]].T
    if len(xs) < 2:
        return Bend(np.nan, np.nan, False)
    steps, relative = np.diff(np.log(xs)), errors / ys
    slopes = np.diff(np.log(ys)) / steps
    reach = Z95 * np.hypot(relative[1:], relative[:-1]) / steps
    gap = (slopes - reach).max() - (slopes + reach).min()
    return Bend(float(slopes.min()), float(slopes.max()), bool(gap > BEND))
