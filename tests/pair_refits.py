"""The slow oracle for leave-two-out: explicit refits. It imports nothing from the package."""

import mpmath
import numpy as np
from refits import ridge, table

AWKWARD = [
    *("tall", "square", "wide", "one feature", "zero", "rank-deficient", "duplicates"),
    *("wide duplicates", "lone points", "badly scaled", "raw units", "lone, raw units"),
]


def awkward(kind):
    shape = {"square": (7, 7), "wide": (6, 14), "wide duplicates": (6, 14), "one feature": (9, 1)}
    x, y, _ = table(*shape.get(kind, (12, 5)))
    if kind == "rank-deficient":
        x[:, 2:] = x[:, :2] @ [[0.3, -0.2, 0.1], [0.1, 0.3, 0.0]]
    if "duplicates" in kind:
        x[1::2] = x[::2]
    if "lone" in kind:
        x[2:, 3:] = 0
    if kind == "badly scaled":
        x *= np.logspace(0, -12, 5)
    if "raw units" in kind:
        x *= [1e-3, 1, 30, 1e3, 1e5]
    if kind == "zero":
        x *= 0
    return x, y


def pair_residuals(x, r, alpha, solve=ridge):
    """At [i, j], the residual at j without i and j; on the diagonal, without j alone."""
    found = np.empty((len(x), len(x)))
    with mpmath.workdps(70):
        for i, j in zip(*np.triu_indices(len(x)), strict=True):
            rest = np.delete(np.arange(len(x)), [i, j])
            w = solve(x[rest], r[rest], alpha) if len(rest) else np.zeros(x.shape[1])
            found[i, j], found[j, i] = r[j] - x[j] @ w, r[i] - x[i] @ w
    return found


def pair_losses(x, r, alpha, clip=np.inf, solve=ridge):
    return (np.clip(r - pair_residuals(x, r, alpha, solve), -clip, clip) - r) ** 2


def inner_risks(losses):
    """c_i, the leave-one-out risk of the sample without i."""
    return np.array([np.delete(row, i).mean() for i, row in enumerate(losses)])


def moment(losses):
    """V̂ from `pair_losses`."""
    own = losses.diagonal()
    return (((own - inner_risks(losses)) ** 2).sum() + ((losses - own) ** 2).sum()) / len(own) ** 2


def nested(by_lambda):
    """Each row's loss at the λ that the other rows pick, and V̂ with those picks held fixed."""
    inner = np.array([inner_risks(losses) for losses in by_lambda])
    picks = [max(np.flatnonzero(risks <= risks.min() * (1 + 1e-9))) for risks in inner.T]
    losses = np.column_stack([by_lambda[pick][:, j] for j, pick in enumerate(picks)])
    own = losses.diagonal()
    total = ((own - inner.min(axis=0)) ** 2).sum() + ((losses - own) ** 2).sum()
    return own, total / len(own) ** 2
