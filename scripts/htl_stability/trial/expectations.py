"""Exact means and maxima over all the samples of many tiny populations. `refits` has the shapes."""

from collections.abc import Iterator

import numpy as np

from htl_stability.records import Record
from htl_stability.trial.multisets import Multisets
from htl_stability.trial.refits import Cases, Clipped, Fitted, eigenvalues

NUMBERS = 2**16
"""Cases are taken so many at a time that an array (s, k, n) is about this size."""


def _shift(fitted: Fitted) -> np.ndarray:
    """E ε² for each sample, from the steps of w and Σ."""
    cases, places = fitted.cases, fitted.samples.smaller[1]
    (first, second), steps = cases.x, zip(fitted.coef, fitted.smaller.coef, strict=True)
    u, v = (whole[:, None] - rest[places] for whole, rest in steps)
    a, b, d = (np.sum(cases.weights * p, axis=0) for p in (first**2, first * second, second**2))
    squares = u * (a * u + 2 * b * v) + d * v * v
    return np.einsum("sk,skn->sn", fitted.counts / fitted.samples.size, squares)


def sample_values(cases: Cases, samples: Multisets) -> Iterator[tuple[Clipped, Record]]:
    """For each clip, the models and the values (s, n) whose means a conjecture can bound."""
    fitted = Fitted(cases, samples, samples.size * cases.lam)
    shift = _shift(fitted)
    for clip in cases.clips:
        models = Clipped(fitted, clip)
        moment = (models.risk - models.loo_risk) ** 2
        values = {"loo_risk": models.loo_risk, "gamma": models.stability(), "moment": moment}
        yield models, values | {"shift": shift}


def _audit_of_fits(fitted: Fitted) -> Record:
    """The largest values (n,) that do not depend on the clip; `engine.audit` defines them."""
    x, alpha = fitted.cases.x, fitted.alpha
    least, most = eigenvalues(*fitted.gram)
    influence = np.zeros_like(alpha)
    for point in fitted.samples.present.T:
        pulls = fitted.at_points(*fitted.solve(x[0][point], x[1][point]))
        influence = np.maximum(influence, _largest(np.abs(pulls, out=pulls)))
    least, most = least.min(axis=0), most.max(axis=0)
    return {
        "influence": influence,
        "top_eigenvalue": alpha / (least + alpha),
        "eigenvalue_deficit": most / (most + alpha),
    }


def _audit_of_losses(models: Clipped) -> Record:
    """The largest values (n,) at one clip."""
    rest, swapped = models.smaller, models.samples.swapped
    lemma3, worst = np.zeros(len(models.clip)), np.zeros_like(models.losses)
    doubled = 2 * rest.errors
    for _, place in models.removals():
        step, twice = models.predictions - rest.predictions[place], doubled[place]
        square, cross = step * step, step * twice
        with np.errstate(invalid="ignore"):
            ratios = np.abs(square + cross) / (square + np.abs(cross))
        lemma3 = np.fmax(lemma3, np.fmax.reduce(ratios.reshape(-1, len(lemma3))))
        np.maximum(worst, rest.losses[place], out=worst)
    rounding = (1e-12 * np.abs(models.fitted.cases.residuals).max(axis=0)) ** 2 + 1e-300
    return {
        "lemma3_ratio": lemma3,
        "fresh_loss_ratio": _largest(worst / (models.losses + rounding)),
        "swap_loss": _largest(np.abs(models.losses[swapped] - models.losses)),
        "swap_defect": _largest(np.abs(models.defect[swapped] - models.defect)),
    }


def _largest(values: np.ndarray) -> np.ndarray:
    return values.reshape(-1, values.shape[-1]).max(axis=0)


def _expectations(cases: Cases, samples: Multisets) -> Record:
    probabilities, by_clip = samples.probabilities(cases.weights), []
    for models, values in sample_values(cases, samples):
        values |= {
            "defect": models.defect,
            "moment_averaged": (models.averaged_risk() - models.loo_risk) ** 2,
            "moment_empirical": models.moment_bound(),
        }
        means = {name: np.einsum("sn,sn->n", probabilities, v) for name, v in values.items()}
        by_clip.append(means | _audit_of_losses(models))
    squares = models.fitted.coef[0] ** 2 + models.fitted.coef[1] ** 2
    shared = _audit_of_fits(models.fitted) | {
        "norm": np.sqrt(squares.max(axis=0)),
        "squared_norm": np.einsum("sn,sn->n", probabilities, squares),
    }
    return {name: np.stack([found[name] for found in by_clip]) for name in by_clip[0]} | shared


def refitted_cells(cases: Cases, samples: Multisets) -> Record:
    """Every column that a check on means or single samples reads, with the rows in (c, n) order."""
    # Freeing one large block stops glibc from returning each part's arrays to the system.
    np.empty(30 * 2**20, dtype=np.uint8)
    size = max(NUMBERS // samples.counts.size, 32)
    parts = [_expectations(cases[i : i + size], samples) for i in range(0, len(cases.lam), size)]
    columns = {name: np.concatenate([part[name] for part in parts], axis=-1) for name in parts[0]}
    columns |= {f"{name}_se": np.array(0.0) for name in columns}
    columns |= dict.fromkeys(("replicates", "audited"), np.array(len(samples)))
    columns |= cases.setting(samples.size, 2) | {"exact": np.array(True)}
    return {name: np.broadcast_to(v, cases.clips.shape).ravel() for name, v in columns.items()}
