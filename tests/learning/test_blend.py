"""The closed forms for leaving out groups and folds, against refitting every candidate."""

import itertools
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from htl_stability.learning.kernels import rbf
from htl_stability.learning.methods import METHODS
from htl_stability.learning.transfer import sample as sample_module
from htl_stability.learning.transfer import scores
from htl_stability.learning.transfer.blend import Blend
from htl_stability.learning.transfer.family import INFINITE, NOTHING, SLOPE_RIDGE, Family, Space
from htl_stability.learning.transfer.sample import Rows, Sample

GROUPINGS = {"rows": np.arange(12), "uneven": np.array([0, 1, 2, 2, 3, 0, 0, 4, 5, 5, 6, 0])}


def made(groups, features=3, seed=0):
    rng, m = np.random.default_rng(seed), len(groups)
    rows = Rows(rng.standard_normal((m + 4, features)), rng.standard_normal((m + 4, 2)) + 3)
    y = rows.sources[:m, 0] + np.sin(rows.features[:m, 0]) + rng.standard_normal(m) / 2
    weights = rng.uniform(0.2, 3, m)
    return Sample(rows[:m], y, weights / weights.mean(), groups), rows[m:]


def families(sample):
    alphas, fixed = np.array([1e-3, 0.7, np.inf]), np.array([[0, 0], [0.5, 0], [0, 1]])
    fitted, linear = [np.array([1]), np.array([0, 1])], Space(lambda rows: rows.features)
    kernel = Space(lambda rows: rbf(rows.features, sample.rows.features, 1.5), sample.rows)
    return [
        Family(linear, alphas, fixed, fitted),
        Family(kernel, alphas[:2], fixed[:2], fitted[:1]),
        Family(linear, alphas, fixed[1:], intercept=False),
        Family(NOTHING, INFINITE, fixed[2:], intercept=False),
    ]


def refitted(sample, train, rows):
    """Every candidate's predictions at `rows`, from one linear system each."""
    own, y, weights, found = sample.rows[train], sample.y[train], sample.weights[train], []
    for family in families(sample):
        inside, outside = family.space.columns(own), family.space.columns(rows)
        gram, cross = inside @ inside.T, outside @ inside.T
        if family.space.centres is not None:
            gram, cross = inside[:, train], outside[:, train]
        choices = [(beta, []) for beta in family.fixed] + [(np.zeros(2), s) for s in family.fitted]
        for alpha, (beta, free) in itertools.product(family.alphas, choices):
            trend, new = (
                np.hstack([r.sources[:, free], np.ones((len(r), int(family.intercept)))])
                for r in (own, rows)
            )
            ridge = np.diag(
                [*SLOPE_RIDGE * sample.source_scaler.spread[free] ** 2, *[0] * family.intercept]
            )
            system = np.block([[gram / alpha + np.diag(1 / weights), trend], [trend.T, -ridge]])
            solution = np.linalg.solve(system, np.r_[y - own.sources @ beta, np.zeros(len(ridge))])
            found.append(rows.sources @ beta + np.hstack([cross / alpha, new]) @ solution)
    return np.array(found)


def weigh(risks):
    return risks**-2.0 / (risks**-2.0).sum(axis=-1, keepdims=True)


def assert_agrees_with_refits(sample, new):
    folds, blend = sample.folds, Blend(sample, families(sample), weigh)
    count = folds.max() + 1
    without = np.empty((count, count, len(blend.risks), len(sample)))
    for a, b in itertools.combinations_with_replacement(range(count), 2):
        without[a, b] = without[b, a] = refitted(sample, (folds != a) & (folds != b), sample.rows)
    two_out = without[:, folds, :, np.arange(len(sample))]  # (row, other fold, candidate)
    losses = (two_out - sample.y[:, None, None]) ** 2
    risks = np.average(losses[np.arange(len(sample)), folds], 0, sample.weights)
    inner = [np.average(losses[:, a], 0, sample.weights * (folds != a)) for a in range(count)]
    weights, other = weigh(np.array(inner)), folds[:, None, None] != np.arange(count)[:, None]
    pairs = weights[folds, None] + other * (weights - weigh(risks))
    nested = np.einsum("jac,jac->aj", two_out, pairs)
    assert blend.risks == pytest.approx(risks, rel=1e-6)
    assert blend.predict(new) == pytest.approx(weigh(risks) @ refitted(sample, folds >= 0, new))
    assert blend.two_out() == pytest.approx(nested, rel=1e-6)
    assert blend.one_out == pytest.approx(nested[folds, np.arange(len(sample))], rel=1e-6)


@pytest.mark.parametrize("features", [3, 20])
@pytest.mark.parametrize("grouping", GROUPINGS)
def test_leaving_out_groups_equals_refitting(grouping, features):
    assert_agrees_with_refits(*made(GROUPINGS[grouping], features))


@pytest.mark.parametrize("groups", [GROUPINGS["uneven"], np.arange(26) // 2])
def test_leaving_out_folds_equals_refitting(groups, monkeypatch):
    monkeypatch.setattr(sample_module, "EXACT_ROWS", 5)
    sample, new = made(groups)
    assert not sample.is_small
    assert all(len(set(sample.folds[groups == group])) == 1 for group in groups)
    assert_agrees_with_refits(sample, new)


@pytest.mark.parametrize("exact_rows", [5, 1000])
def test_the_auc_of_a_mere_mean_is_a_half_and_a_sources_is_its_own(exact_rows, monkeypatch):
    from sklearn.metrics import roc_auc_score

    monkeypatch.setattr(sample_module, "EXACT_ROWS", exact_rows)
    sample, _ = made(np.arange(40))
    rows = Rows(sample.rows.features[:, :0], sample.rows.sources.round())
    sample = replace(sample, rows=rows, y=1.0 * (sample.y > 3))
    assert scores.auc(sample, METHODS["target"].fit(sample).two_out()) == pytest.approx(0.5)
    expected = roc_auc_score(sample.y, rows.sources[:, 0], sample_weight=sample.weights)
    assert scores.auc(sample, METHODS["source"].fit(sample).two_out()) == pytest.approx(expected)


def exact_choice(x, y, alphas, intercept):
    """Leave-one-out's pick in rational arithmetic, by the tie rule."""
    x, y, risks = *(np.vectorize(Fraction, otypes=[object])(v) for v in (x, y)), []
    for alpha in [*map(Fraction, alphas), None]:
        risks.append(0)
        for i in range(len(y)):
            rows, targets = np.delete(x, i, 0), np.delete(y, i)
            centre, mean = (v.sum(axis=0) / len(rows) * intercept for v in (rows, targets))
            error = y[i] - mean
            if alpha is not None:
                rows = rows - centre
                system = np.column_stack([rows.T @ rows, rows.T @ (targets - mean)])
                system[np.diag_indices(len(system))] += alpha
                for k in range(len(system)):
                    pivot = system[k] / system[k, k]
                    system -= np.outer(system[:, k], pivot)
                    system[k] = pivot
                error -= (x[i] - centre) @ system[:, -1]
            risks[-1] += error**2
    return max(k for k, risk in enumerate(risks) if risk <= min(risks) * (1 + Fraction(1, 10**9)))


@pytest.mark.parametrize("smallest", [1e-3, 1e-10, 1e-14])
@pytest.mark.parametrize("method", ["target", "feature", "htl"])
def test_rounding_never_decides_between_ridges(method, smallest):
    """Two rows, repeated rows, equal targets and orthogonal rows all make exact ties."""
    rng, alphas = np.random.default_rng(1), np.array([smallest, 0.2])
    patterns = [[0, 1], [0, 0], [0, 0, 1], [0, 0, 1, 1], [0, 1, 2], [0, 0, 0, 1, 2]]
    for drawn, d, kind in itertools.product(patterns, [1, 3], ["plain", "level", "orthogonal"]):
        x = (
            np.diag(rng.uniform(0.1, 1, 3))
            if kind == "orthogonal"
            else rng.uniform(-0.5, 0.5, (3, d))
        )
        x, y = x[drawn], (np.full(3, 0.7) if kind == "level" else rng.standard_normal(3))[drawn]
        rows = Rows(x, np.zeros((len(y), 1)), x)
        sample = Sample(rows, y, np.ones(len(y)), np.arange(len(y)), alphas=alphas)
        picked = METHODS[method].fit(sample).weights.argmax()
        assert picked == exact_choice(x, y, alphas, method != "htl"), (drawn, d, kind)
