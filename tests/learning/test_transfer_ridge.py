import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from htl_stability import TransferRidge
from htl_stability.learning.transfer.copies import copies
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator


def task(m, seed=0):
    """Features, a source that knows more than they do, and a target with noise of variance ¼."""
    rng = np.random.default_rng(seed)
    x, hidden = rng.standard_normal((m, 4)), rng.standard_normal(m)
    return x, 2 * hidden + x[:, 0], 2 * hidden + x[:, 0] + x[:, 1] + rng.normal(0, 0.5, m)


def true_risk(sources, m=40, samples=20):
    risks = []
    for seed in range(samples):
        x, source, y = task(m + 500, seed)
        columns = sources(source, np.random.default_rng([seed, 1]).standard_normal(len(y)))
        table = np.column_stack([*columns, x])
        model = TransferRidge(source=range(len(columns))).fit(table[:m], y[:m])
        risks.append(np.mean((model.predict(table[m:]) - y[m:]) ** 2))
    return np.mean(risks)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("source", [None, [0]])
def test_passes_scikit_learns_checks(source):
    check_estimator(TransferRidge(source))


@pytest.mark.parametrize(
    "bad", [lambda s, n: [n], lambda s, n: [1e6 * n], lambda s, n: [0 * s + 7]]
)
def test_a_useless_source_does_no_harm(bad):
    assert true_risk(bad) < 1.05 * true_risk(lambda s, n: [])


@pytest.mark.parametrize(
    "disguised", [lambda s, n: [-s], lambda s, n: [1e4 * s + 1e6], lambda s, n: [n, s, 5 * n]]
)
def test_a_source_is_found_whatever_its_sign_units_and_company(disguised):
    assert true_risk(disguised) < 1.15 * true_risk(lambda s, n: [s]) < 0.5


def test_the_weights_tell_which_source_is_used():
    x, source, y = task(200)
    table = pd.DataFrame(x).add_prefix("x").assign(noise=source[::-1], cents=100 * source, flat=1)
    model = TransferRidge(["noise", "cents", "flat"]).fit(table, y)
    assert model.source_weights_ == pytest.approx([0, 0.01, 0], abs=0.02)
    assert model.source_weights_[1] == pytest.approx(0.01, rel=0.1)
    compared = model.compare().set_index("method")
    assert list(compared.index[:4]) == [
        "source:noise",
        "source:cents",
        "source:flat",
        "recalibrated",
    ]
    own = compared.loc["weighted"]
    assert own[["risk", "risk_low", "risk_high"]].tolist() == pytest.approx(
        [model.risk_, *model.risk_interval()]
    )
    assert compared["gain"].to_numpy() == pytest.approx(compared["risk"] - model.risk_)
    assert compared.loc["source:noise", "risk"] == pytest.approx(np.mean((y - source[::-1]) ** 2))


def test_fitted_sources_survive_cloning_pickling_and_a_pipeline():
    x, _, y = task(60)
    old = LinearRegression().fit(x, y)
    by_column = TransferRidge([4]).fit(np.column_stack([x, old.predict(x)]), y)
    for source in ([old], old, [old.predict]):
        assert TransferRidge(source).fit(x, y).risk_ == pytest.approx(by_column.risk_)
    assert np.isfinite(
        cross_val_score(make_pipeline(StandardScaler(), TransferRidge([old])), x, y)
    ).all()
    assert pickle.loads(pickle.dumps(by_column)).risk_interval() == by_column.risk_interval()


def test_repeating_every_row_changes_nothing():
    x, source, y = task(30)
    table = np.column_stack([source, x])
    once = TransferRidge([0]).fit(table, y)
    thrice = TransferRidge([0]).fit(np.tile(table, (3, 1)), np.tile(y, 3))
    pd.testing.assert_frame_equal(once.compare(), thrice.compare())


def test_groups_keep_it_from_learning_noise():
    subjects = 40
    rng, groups = np.random.default_rng(0), np.arange(4 * subjects) // 4
    x = rng.standard_normal((subjects, 8))[groups] + rng.normal(0, 0.02, (len(groups), 8))
    y = rng.standard_normal(subjects)[groups] + rng.normal(0, 0.2, len(groups))
    assert TransferRidge().fit(x, y).risk_ < 0.5 * y.var()
    assert TransferRidge().fit(x, y, groups=groups.astype(str)).risk_ > 0.95 * y.var()


@pytest.mark.parametrize(("columns", "levels", "rare"), [(1, 5, 0.05), (3, 2, 0.5), (6, 3, 0.3)])
def test_rows_that_coincide_by_chance_are_no_copies(columns, levels, rare):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        x = np.eye(levels)[rng.integers(0, levels, (300, columns))].reshape(300, -1)
        source, y = x @ rng.standard_normal((x.shape[1], 1)), 1.0 * (rng.random(300) < rare)
        assert len(np.unique(np.column_stack([x, y]), axis=0)) < 300
        assert (copies(x, source, y) == np.arange(300)).all()


def test_copies_are_found_among_few_valued_columns_and_when_there_is_only_one():
    rng = np.random.default_rng(0)
    x, y = rng.integers(1, 6, (50, 8)).astype(float), rng.integers(0, 2, 50).astype(float)
    for drawn in (np.arange(100) % 50, np.arange(400) % 10):
        assert (copies(x[drawn], x[drawn, :0], y[drawn]) == drawn).all()
    drawn, x = np.arange(51) % 50, rng.standard_normal((50, 1))
    assert (copies(x[drawn], x[drawn, :0], y[drawn]) == drawn).all()


def test_two_classes_stay_in_range_and_probabilities_are_read_as_such():
    x, _, y = task(80)
    positive, old = y > 0, LogisticRegression().fit(x, y > 0)
    tables = {}
    for low, high in ((0, 1), (-1, 1), ("no", "yes")):
        model = TransferRidge([old]).fit(x, np.where(positive, high, low))
        values = np.array([model.predict(3 * x), *model.predict_interval(3 * x)])
        assert (values.min(), values.max(), model.positive_class_) == (-(low == -1), 1, high)
        tables[low] = model.compare().set_index("method")
        assert tables[low].loc["source", "error_rate"] == pytest.approx(1 - old.score(x, positive))
    assert tables[-1].loc["weighted", "risk"] == pytest.approx(
        4 * tables[0].loc["weighted", "risk"]
    )


def test_a_few_rows_of_one_class_do_not_overrule_a_source_of_probabilities():
    x = np.column_stack([np.linspace(0.01, 0.2, 8), task(8)[0]])
    model = TransferRidge([0]).fit(x, np.zeros(8))
    assert model.predict([[0.9, 0, 0, 0, 0]]) > 0.4


def test_the_reported_risk_and_the_intervals_are_honest():
    found = []
    for seed in range(60):
        x, source, y = task(330, seed)
        table = np.column_stack([source, x])
        model = TransferRidge([0]).fit(table[:30], y[:30])
        risk, (least, most) = (
            np.mean((model.predict(table[30:]) - y[30:]) ** 2),
            model.risk_interval(),
        )
        low, high = model.predict_interval(table[30:], 0.9)
        found.append(
            [risk, model.risk_, least < risk < most, np.mean((low < y[30:]) & (y[30:] < high))]
        )
    risk, reported, covered, held = np.mean(found, axis=0)
    assert reported == pytest.approx(risk, rel=0.12)
    assert covered > 0.85
    assert 0.88 < held < 0.95


def test_memory_is_linear_in_a_large_sample():
    x, source, y = task(12_000)
    tracemalloc.start()
    model = TransferRidge([0]).fit(np.column_stack([source, x]), y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(y) ** 2 / 10
    assert model.source_weights_ == pytest.approx([1], abs=0.1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [1, 2, 3, 4])
def test_tiny_and_constant_samples_run(rows):
    x, source, y = task(rows)
    for target, table in ((y, np.column_stack([source, x])), (0 * y, x), (y, np.ones((rows, 1)))):
        model = TransferRidge([0]).fit(table, target)
        assert np.isfinite(model.predict(table)).all()
        assert np.isnan(model.risk_) == (rows < 3)
        if rows >= 3:
            assert model.compare()["risk"].notna().all()


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (["old"], {}, "no column names"),
        ([9], {}, "column 9"),
        (np.linspace(0, 1, 20), {}, "put predictions in a column"),
        ([lambda x: x], {}, "one value for each"),
        (None, {"groups": [1, 2]}, "one value for each"),
        (None, {"groups": [None] * 20}, "missing value"),
        (None, {"sample_weight": -np.ones(20)}, "at least 0"),
    ],
)
def test_bad_input_is_named(source, options, message):
    x, _, y = task(20)
    with pytest.raises(ValueError, match=message):
        TransferRidge(source).fit(x, y, **options)


def test_two_words_can_be_scored_and_so_cross_validated():
    x, _, y = task(30)
    words = np.where(y > 0, "yes", "no")
    expected = cross_val_score(TransferRidge(), x, 1.0 * (y > 0), cv=2)
    assert cross_val_score(TransferRidge(), x, words, cv=2) == pytest.approx(expected)


@pytest.mark.parametrize("others", [{}, {"size": [1.0, 2, 3]}])
def test_a_column_of_dates_is_refused_by_name(others):
    days = pd.to_datetime(["2020-01-01", "2020-01-02", None], utc=True)
    with pytest.raises(ValueError, match="'day'"):
        TransferRidge().fit(pd.DataFrame({"day": days, **others}), [1, 2, 3])


@pytest.mark.filterwarnings("error")
def test_rows_whose_weight_is_lost_in_rounding_are_dropped():
    x, _, y = task(20)
    model = TransferRidge().fit(x, y, np.r_[1e18, np.ones(19)])
    assert model.predict(x) == pytest.approx(y[0])


def test_a_table_of_few_values_that_was_pasted_in_twice_counts_once():
    table = np.random.default_rng(0).integers(0, 2, (60, 4)).astype(float)
    twice = np.tile(table, (2, 1))
    once, again = (TransferRidge().fit(each[:, 1:], each[:, 0]) for each in (table, twice))
    assert again.risk_interval() == pytest.approx(once.risk_interval())
