"""A lower confidence limit for the mean of values that are never negative.

A normal threshold fails on rare events and on few replicates, so this bets against each candidate
mean b. Staking a share c of one's wealth on every value X multiplies it by Π(1 − c + cX/b). If
E X ≤ b the wealth does not grow on average, so by Ville's inequality it ever reaches 1/level with
probability at most that level, however the number of replicates was chosen.

Only the mean and the mean square of the values are kept. The logarithm has a positive third
derivative, so among all values with those two moments the wealth is least when a share
p = mean²/square of them equals h = square/mean and the others are 0:

    log wealth ≥ n·[(1 − p)·log(1 − c) + p·log(1 − c + ch/b)]

This falls as b rises, and the limit is the b at which it reaches the threshold. The limit knows
nothing of the bound that it will be held against, so a smaller bound can only fare worse.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

STAKES = np.append(0.5 ** np.arange(1, 29), [0.75, 0.9, 0.97, 0.995])
"""They share the level. The smallest suits one nonzero value among 10⁸."""


def lower_limit(mean: np.ndarray, se: np.ndarray, count: ArrayLike, level: float) -> np.ndarray:
    """Above the true mean with probability at most `level`. `se` is the values' sd over √count."""
    n, positive = np.asarray(count, dtype=float), mean > 0
    share = 1 / (1 + (se / np.where(positive, mean, np.inf)) ** 2 * (n - 1))
    threshold, limit = math.log(len(STAKES) / level), np.zeros(share.shape)
    for stake in STAKES:
        needed = (threshold / n - (1 - share) * math.log1p(-stake)) / share
        with np.errstate(over="ignore"):
            limit = np.maximum(limit, stake * mean / share / (np.expm1(needed) + stake))
    return limit
