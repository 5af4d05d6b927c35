"""The slow oracle: Algorithm 1 by explicit refits. It imports nothing from the package."""

import itertools
import math

import mpmath
import numpy as np


def ridge(x, r, alpha):
    """argmin ‖xw − r‖² + α‖w‖² from the smaller of the two linear systems."""
    rows, features = x.shape
    if rows < features:
        return x.T @ np.linalg.solve(x @ x.T + alpha * np.eye(rows), r)
    return np.linalg.solve(x.T @ x + alpha * np.eye(features), x.T @ r)


def precise_ridge(x, r, alpha):
    """The same at 70 digits, as an array of mpmath numbers."""
    with mpmath.workdps(70):
        x, r = mpmath.matrix(x.tolist()), mpmath.matrix(r.tolist())
        if x.rows < x.cols:
            w = x.T * mpmath.lu_solve(x * x.T + float(alpha) * mpmath.eye(x.rows), r)
        else:
            w = mpmath.lu_solve(x.T * x + float(alpha) * mpmath.eye(x.cols), x.T * r)
        return np.array(list(w), dtype=object)


def loo_predictions(x, r, alpha, solve=precise_ridge):
    """x_i·w_{S∖i}, unclipped, with the ridge α kept."""
    with mpmath.workdps(70):
        without = (solve(np.delete(x, i, 0), np.delete(r, i), alpha) for i in range(len(x)))
        return np.array([float(point @ w) for point, w in zip(x, without, strict=True)])


def losses(x, r, w, clip):
    return (np.minimum(np.maximum(x @ w, -clip), clip) - r) ** 2


def trial(x, r, weights, sample, pairs, lam, clips, solve=ridge):
    """The five quantities, one value a clip, for a sample given as a list of population rows.

    `pairs` lists (left-out row, fresh row, weight).
    """
    sample, alpha = list(sample), len(sample) * lam
    w, without = solve(x[sample], r[sample], alpha), {}
    for row in set(sample):
        rest = sample.copy()
        rest.remove(row)
        without[row] = solve(x[rest], r[rest], alpha)
    found = {name: [] for name in ("risk", "train_risk", "loo_risk", "shift", "gamma")}
    with mpmath.workdps(70):
        for clip in clips:
            full = losses(x, r, w, clip)

            def loss_without(i, z, clip=clip):
                return losses(x[[z]], r[[z]], without[i], clip)[0]

            own = {i: loss_without(i, i) for i in without}
            found["risk"].append(weights @ full)
            found["train_risk"].append(full[sample].mean())
            found["loo_risk"].append(sum(own[i] for i in sample) / len(sample))
            found["shift"].append(sum(p * (x[z] @ (w - without[i])) ** 2 for i, z, p in pairs))
            found["gamma"].append(sum(p * abs(full[z] - loss_without(i, z)) for i, z, p in pairs))
    return {name: np.array(values, dtype=float) for name, values in found.items()}


def ordered_samples(x, r, weights, m, lam, clips):
    """The probability of each of the nᵐ ordered samples, and its quantities (samples, clips)."""
    probabilities, trials = [], []
    for sample in itertools.product(range(len(x)), repeat=m):
        pairs = [(sample[0], z, weight) for z, weight in enumerate(weights)]
        probabilities.append(math.prod(weights[row] for row in sample))
        trials.append(trial(x, r, weights, sample, pairs, lam, clips))
    found = {name: np.array([t[name] for t in trials]) for name in trials[0]}
    found["moment"] = (found["risk"] - found["loo_risk"]) ** 2
    found["defect"] = found["risk"] - found["train_risk"]
    return np.array(probabilities), found


def spelled_out(samples):
    """The first sample of a stack as a list of population rows, and its weighted pairs."""
    rows, fresh = samples.rows[0], samples.fresh[0]
    sample = rows if samples.counts is None else np.repeat(rows, samples.counts[0])
    left = rows[: len(fresh)] if samples.left is None else rows[samples.left[0]]
    return sample.tolist(), [(i, z, 1 / len(fresh)) for i, z in zip(left, fresh, strict=True)]


def table(rows, features, seed=0):
    """Points in the unit ball, noisy targets and an imperfect non-linear source."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, features))
    x /= np.linalg.norm(x, axis=1).max()
    signal = 2 * x @ rng.standard_normal(features)
    return x, signal + 0.3 * rng.standard_normal(rows), 0.5 * np.sin(signal)
