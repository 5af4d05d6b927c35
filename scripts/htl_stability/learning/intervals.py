"""How far leave-one-out can be from the true risk, judged from the sample alone.

Write ℓ_j for the loss at row j without j, ℓ_j^i for the same without j and i, and c_i for the mean
of ℓ_j^i over j ≠ i. Then docs/theory.md proves that E (R̄ − R^loo)² is at most the mean of

    V̂ = (1/m²) Σ_i [ (ℓ_i − c_i)²  +  Σ_{j≠i} (ℓ_j − ℓ_j^i)² ]

That is a statement about a mean, so the intervals built on V̂ are approximate. docs/library.md
gives their measured coverage.

A row may stand for any unit that is left out whole. For a group, ℓ is the weighted mean loss of its
rows, and its weight is their total. Each 1/m then becomes the unit's share of the weight.
"""

import numpy as np

ALL_ROWS = 1000
"""Up to this m, every row is removed in turn."""
FEWEST_ROWS = 200
"""Beyond it, ALL_ROWS²/m random rows are, but at least so many: the work is then linear in m."""


def rows_to_remove(m: int) -> np.ndarray:
    """The rows i at which to evaluate V̂'s sum, ascending: all, or a fixed random subset."""
    if m <= ALL_ROWS:
        return np.arange(m)
    count = max(ALL_ROWS**2 // m, FEWEST_ROWS)
    return np.sort(np.random.default_rng(m).choice(m, count, replace=False))


def _shares(count: int, weights: np.ndarray | None) -> np.ndarray:
    return np.full(count, 1 / count) if weights is None else weights / weights.sum()


def risks_without(
    two_out: np.ndarray, removed: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """c_i, the leave-one-out risk of S∖i, (..., n), from the losses ℓ_j^i (..., n, m)."""
    others = np.tile(_shares(two_out.shape[-1], weights), (len(removed), 1))
    others[np.arange(len(removed)), removed] = 0
    return np.vecdot(two_out, others) / others.sum(axis=1)


def moment_bound(
    one_out: np.ndarray,
    two_out: np.ndarray,
    removed: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """V̂, (...), from the losses ℓ_j (..., m) and ℓ_j^i (..., n, m) for the i in `removed` (n,).

    Entries with j = i must be finite, and are ignored. With all rows removed, the default, the
    result is V̂ itself, and with a random subset it is unbiased for V̂. It is a mean over the removed
    rows, so blocks of them can be computed apart and averaged, weighted by their sizes.
    """
    m = one_out.shape[-1]
    removed = np.arange(m) if removed is None else removed
    shares = _shares(m, weights)
    changes = two_out - one_out[..., None, :]
    changes[..., np.arange(len(removed)), removed] = 0
    surprises = shares[removed] * (one_out[..., removed] - risks_without(two_out, removed, weights))
    terms = surprises**2 + np.square(changes, out=changes) @ shares**2
    if len(removed) == m:
        return terms.sum(axis=-1)
    # A few large losses carry the first sum. Its near twin, with R^loo for c_i, is known for every
    # row, so only the difference between the two is left to the subset.
    known = (shares * (one_out - (one_out @ shares)[..., None])) ** 2
    return known.sum(axis=-1) + m * (terms - known[..., removed]).mean(axis=-1)


def degrees_of_freedom(
    losses: np.ndarray, weights: np.ndarray | None = None, copies: np.ndarray | None = None
) -> np.ndarray:
    """Satterthwaite's 2m/(kurtosis − 1) for the variance of losses (..., m), at most m − 1.

    A variance that rests on a few large losses is itself uncertain, and this widens the interval.
    `copies` says how many independent units share each loss.
    """
    copies = np.ones(losses.shape[-1]) if copies is None else copies
    shares = (copies > 0) * (1.0 if weights is None else weights)
    shares /= np.vecdot(shares, copies)[..., None]
    deviations = shares * (losses - np.vecdot(losses, shares * copies)[..., None])
    largest = np.abs(deviations).max(axis=-1, keepdims=True)
    squares = (deviations / np.where(largest > 0, largest, 1)) ** 2
    m, effective = copies.sum(axis=-1), 1 / np.vecdot(shares**2, copies)
    kurtosis = m * np.vecdot(squares**2, copies) / np.maximum(np.vecdot(squares, copies), 1) ** 2
    return np.maximum(np.minimum(2 * m / np.maximum(kurtosis - 1, 2), effective - 1), 1)


def _half_width(moment: np.ndarray, freedom: np.ndarray, level: float) -> np.ndarray:
    from scipy.special import stdtrit  # slower to import than most fits are to run

    return stdtrit(freedom, (1 + level) / 2) * np.sqrt(np.maximum(moment, 0))


def risk_interval(
    risk: np.ndarray, moment: np.ndarray, freedom: np.ndarray, level: float
) -> tuple[np.ndarray, np.ndarray]:
    """R^loo · exp(± t √V̂ / R^loo): losses are skewed, and their mean's logarithm less so.

    Where one loss outweighs the rest that soars, so it stops at the upper end that Cantelli's
    inequality gives for any distribution with the variance V̂.
    """
    spread = _half_width(moment, freedom, level) / np.where(risk > 0, risk, np.inf)
    farthest = risk + np.sqrt(np.maximum(moment, 0) * (1 + level) / (1 - level))
    with np.errstate(over="ignore"):
        return risk * np.exp(-spread), np.minimum(risk * np.exp(spread), farthest)


def difference_interval(
    difference: np.ndarray, moment: np.ndarray, freedom: np.ndarray, level: float
) -> tuple[np.ndarray, np.ndarray]:
    """The mean ± t √V̂, for V̂ and the degrees of freedom of two methods' paired differences."""
    half = _half_width(moment, freedom, level)
    return difference - half, difference + half
