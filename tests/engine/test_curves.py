"""Learning curves against refits, and the rows that they are scored on."""

from dataclasses import replace

import numpy as np
import pytest
from htl_stability import fit
from htl_stability.engine import curves
from htl_stability.estimates.transfer import transfer_row
from htl_stability.learning.transfer.sample import Rows, Sample
from htl_stability.populations.synthetic.linear import Linear
from sklearn.linear_model import Ridge

LAMBDAS = np.array([1e-3, 0.03, 1])


def table(rows=60, **options):
    x, y, source, _ = Linear(points=rows, dimension=3).build()
    return Sample.of(Rows(x, source[:, None], x), y, **options)[0]


def row_of(draws, lambdas=LAMBDAS):
    return transfer_row(curves.learning_curve(draws, ["source"]), None, lambdas)


def test_a_row_agrees_with_refitting_each_sample():
    m, clip = 9, 0.2
    draws = list(curves.from_table(replace(table(), alphas=m * LAMBDAS, clip=clip), m, 12, seed=1))
    risks, loo, plain = [], [], []
    for sample, rest in draws:
        x, y, source = sample.rows.points, sample.y, sample.rows.sources[:, 0]
        models = [fit(x, y, source, lam=lam, clip=clip) for lam in [*LAMBDAS, 1e30]]
        predictions = [model.predict(rest.rows.points, rest.rows.sources) for model in models]
        risks.append(np.mean((predictions - rest.y) ** 2, axis=1))
        loo.append([model.loo_risk for model in models])
        ridges = [Ridge(m * lam) for lam in [*LAMBDAS, 1e30]]
        errors = [
            [r.fit(np.delete(x, i, 0), np.delete(y, i)).predict(x[[i]])[0] - y[i] for i in range(m)]
            for r in ridges
        ]
        best = ridges[np.square(errors).sum(axis=1).argmin()].fit(x, y)
        plain.append(np.mean((best.predict(rest.rows.points) - rest.y) ** 2))
    risks, loo, row = np.array(risks), np.array(loo), row_of(iter(draws))
    choice = 3 - loo[:, ::-1].round(12).argmin(axis=1)  # the clip makes ties
    picked = risks[np.arange(len(draws)), choice]
    expected = {
        "source_risk": risks[:, -1].mean(),
        "target_risk": np.mean(plain),
        "htl_risk": picked.mean(),
        "htl_gain": np.mean(plain - picked),
        "htl_gain_se": np.std(plain - picked, ddof=1) / np.sqrt(len(draws)),
        "htl_gain_over_source": np.mean(risks[:, -1] - picked),
        "htl_wins": np.mean(picked < plain),
        "htl_picks_infinite": np.mean(choice == 3),
        "best_risk": risks.mean(axis=0).min(),
        "best_lambda": [*LAMBDAS, np.inf][risks.mean(axis=0).argmin()],
        "optimism": np.mean(picked - loo.min(axis=1)),
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert row["htl_unclipped_risk"] != pytest.approx(row["htl_risk"])


def test_a_tables_samples_repeat_no_row_and_share_no_group_with_the_scored_rows():
    groups = np.random.default_rng(0).integers(0, 15, 60)
    whole = table(groups=groups)
    group_of = dict(zip(whole.y, groups, strict=True))
    for sample, rest in curves.from_table(whole, 22, 30, seed=0):
        inside, outside = ({group_of[y] for y in part.y} for part in (sample, rest))
        assert len(set(sample.y)) == len(sample) == 22
        assert len(sample.group_weights) == len(inside)
        assert not inside & outside
        assert len(rest) == np.isin(groups, list(inside), invert=True).sum()


def test_a_curve_ends_at_four_fifths_or_where_no_group_might_be_left():
    assert curves.fits_in(table(), 48)
    assert not curves.fits_in(table(), 49)
    assert not curves.fits_in(table(groups=np.arange(60) // 30), 31)


def test_no_method_learns_noise_even_from_repeated_rows():
    rng, twice = np.random.default_rng(0), np.arange(120) % 60
    x, y = rng.uniform(-0.3, 0.3, (60, 8))[twice], rng.standard_normal(60)[twice]
    whole, _ = Sample.of(Rows(x, np.zeros((120, 1)), x), y)
    row = row_of(curves.from_table(replace(whole, alphas=40 * LAMBDAS), 40, 40, seed=0))
    assert min(row[f"{name}_risk"] for name in ("target", "htl", "weighted")) > 0.9 * y.var()


def test_a_tiny_lambda_in_the_grid_does_not_change_a_tie():
    x, y, source, _ = Linear(dimension=1, points=200).build()
    whole, risks = Sample.independent_rows(Rows(x, source[:, None], x), y, np.ones(200)), []
    for grid in ([1e-3, 0.1], [1e-10, 0.1]):
        draws = curves.from_population(replace(whole, alphas=2 * np.array(grid)), 2, 60, seed=0)
        row = row_of(draws, grid)
        assert row["target_picks_infinite"] == 1
        risks.append(row["target_risk"])
    assert risks[0] == pytest.approx(risks[1])
