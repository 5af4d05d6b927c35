"""The losses of fitted models, each summed in one pass over a stack of samples.

Arrays are (b samples, l values of λ, k rows or p pairs), or lack the λ axis. Rows that stand for c
copies are scaled by √c, as `fits` describes.
"""

from typing import TypeVar

import numpy as np

from htl_stability.engine.loops.compiler import (
    Matrix,
    OutStack,
    Real,
    Stack,
    compiled,
    formula,
    plus,
)

Values = TypeVar("Values", float, np.ndarray)


@formula
def truncate(predictions: Values, clip: float) -> Values:
    """T_C."""
    return np.minimum(np.maximum(predictions, -clip), clip)


@formula
def divisor(slack: Values, copies: Values) -> Values:
    """c(1 − H_ii) for one of a row's c copies, from the slack of the row that holds them all."""
    return slack + (copies - 1)


@formula
def fresh_errors(
    predictions: Values, shifts: Values, residuals: Values, clip: float
) -> tuple[Values, Values]:
    """f_S(x) − y at a fresh point, and the step f_S(x) − f_{S∖i}(x)."""
    if clip == np.inf:
        return predictions - residuals, shifts
    full = truncate(predictions, clip)
    return full - residuals, full - truncate(predictions - shifts, clip)


@formula
def loss_change(error: Values, step: Values) -> Values:
    """|ℓ(f_S, z) − ℓ(f_{S∖i}, z)|, factored so that nothing cancels."""
    return abs((2 * error - step) * step)


@formula
def _square_loss(error: float, target: float, root: float, clip: float) -> float:
    """From the unclipped error, which is more accurate than the prediction."""
    if clip < np.inf:
        error = min(max(error, target - clip * root), target + clip * root)
    return error * error


@compiled
def sample_sums(
    training: Stack,
    slack: Stack,
    targets: Matrix,
    copies: Matrix,
    root: Matrix,
    clip: Real,
    out: OutStack,
) -> None:
    """The total training loss and the total leave-one-out loss, (2, b, l)."""
    samples, ridges, rows = training.shape
    for s in range(samples):
        for a in range(ridges):
            train = loo = 0.0
            for i in range(rows):
                error, count = training[s, a, i], copies[s, i]
                left_out = error * count / divisor(slack[s, a, i], count)
                train = plus(train, _square_loss(error, targets[s, i], root[s, i], clip))
                loo = plus(loo, _square_loss(left_out, targets[s, i], root[s, i], clip))
            out[0, s, a], out[1, s, a] = train, loo


@compiled
def shifts(influence: Stack, training: Stack, slack: Stack, copies: Stack, out: OutStack) -> None:
    """ε = x·w_S − x·w_{S∖i} for each pair, from xᵀG⁻¹x_i and the values at its left-out row."""
    samples, ridges, pairs = out.shape
    for s in range(samples):
        for a in range(ridges):
            for i in range(pairs):
                pull = influence[s, a, i] * training[s, a, i]
                out[s, a, i] = pull / divisor(slack[s, a, i], copies[s, 0, i])


@compiled
def pair_means(
    predictions: Stack, shifts: Stack, residuals: Matrix, weights: Matrix, clip: Real, out: OutStack
) -> None:
    """The weighted means of ε² and of the change in loss, (2, b, l)."""
    samples, ridges, pairs = shifts.shape
    for s in range(samples):
        weight = weights[s % len(weights)]
        for a in range(ridges):
            squares = changes = 0.0
            for i in range(pairs):
                shift = shifts[s, a, i]
                error, step = fresh_errors(predictions[s, a, i], shift, residuals[s, i], clip)
                squares = plus(squares, weight[i] * shift * shift)
                changes = plus(changes, weight[i] * loss_change(error, step))
            out[0, s, a], out[1, s, a] = squares, changes
