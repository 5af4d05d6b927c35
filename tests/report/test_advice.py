"""From a task to methods.csv, and from there to what the report tells its owner to do."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from htl_stability import TransferRidge
from htl_stability.cache.storage import json_member, write_bundle
from htl_stability.data.user_table import load_new_rows, load_table
from htl_stability.estimates.assessment import Latest, decide
from htl_stability.estimates.predictions import predict
from htl_stability.estimates.whole_table import assess
from htl_stability.learning.transfer.sample import Rows
from htl_stability.populations.dataset import Classes, Task
from htl_stability.report.advice import Answer


def task(rows=100, shift=0.0, seed=0, **more):
    """The source is the true regression function, but for `shift` times the second feature."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, 3))
    y = 2 * x[:, 0] + shift * x[:, 1] + rng.standard_normal(rows)
    return Task(x, ["a", "b", "c"], y, 2 * x[:, :1], ["old"], **more)


@pytest.fixture
def answer(tmp_path):
    def of(task):
        (rows, about), bundle = assess(task), tmp_path / "assessed.zip"
        write_bundle(bundle, [json_member("assessment", vars(about))], lambda: None)
        about = {"kind": "table"}
        found = SimpleNamespace(name="", title="", bundle=bundle, about=about)
        found.table = lambda _: pd.DataFrame(rows)
        return Answer(found, None)

    return of


def test_the_table_is_the_librarys_with_weights_and_groups():
    rng = np.random.default_rng(1)
    own = task(60, 1, weights=rng.uniform(0.5, 2, 60), groups=np.arange(60) // 3)
    model = TransferRidge([0]).fit(np.c_[own.sources, own.features], own.y, own.weights, own.groups)
    rows = pd.DataFrame(assess(own)[0])
    pd.testing.assert_frame_equal(rows, model.compare())
    errors = (own.y - own.sources[:, 0]) ** 2
    assert rows["risk"][0] == pytest.approx(np.average(errors, weights=own.weights))


def test_a_clear_gain_is_advised_and_more_labels_are_seen_to_help(answer):
    own = task(60)
    found = answer(
        replace(own, y=own.y / 10 + np.sin(2 * own.features[:, 1]) + 1.8 * own.features[:, 0])
    )
    assert found.finding.startswith("Use the new model")
    assert "from 30 to 60" in found.doubling
    assert found.facts.doubling[0] > 0


def test_a_source_is_said_to_help_only_if_it_knows_more_than_the_features(answer):
    own = task(shift=2)
    assert answer(replace(own, features=own.features[:, 1:])).finding.endswith("clearly helps it.")
    useless = replace(own, sources=own.sources[::-1])
    assert answer(useless).finding.endswith("does not clearly help it.")


def test_a_good_source_is_kept_exactly_where_its_risk_is_no_higher(answer):
    verdicts = set()
    for seed in range(12):
        found = answer(task(30, 0.3, seed))
        keep = found.method("source")["risk"] <= found.method("weighted")["risk"]
        assert found.finding.startswith("Keep the old model" if keep else "There is no clear gain")
        assert "could add up to" in found.stakes
        verdicts.add(keep)
    assert verdicts == {True, False}


def test_a_source_without_any_error_is_kept(answer):
    own = task(30)
    assert answer(replace(own, y=own.sources[:, 0] * (1 + 1e-16))).decision.verdict == "keep"


def test_the_best_of_several_sources_is_the_one_to_beat(answer):
    own = task()
    found = answer(replace(own, sources=own.sources * [-1, 1], source_names=["bad", "good"]))
    assert found.decision.verdict != "switch"
    assert "“good”" in found.finding


@pytest.mark.parametrize(
    "small",
    [
        task(2),
        task(9, 9),
        task(60, 9, groups=np.arange(60) % 3),
        task(20, 9, weights=9.0 ** np.arange(20)),
    ],
)
def test_too_few_independent_rows_get_no_advice(small, answer):
    assert "no advice" in answer(small).finding


def test_a_drift_in_time_is_quoted_in_place_of_leave_one_out(answer):
    own, days = task(200), np.arange(200.0)
    dated = replace(own, features=np.c_[own.features, days], feature_names=[*"abc", "day"])
    dated = replace(dated, dates=days, date_name="day")
    assert not answer(dated).decision.drifts
    found = answer(replace(dated, y=own.y + 12 * np.sin(days / 16)))
    new = found.method("weighted")
    assert found.facts.latest[:3] == ("day", "1970-06-10", 40)
    assert new["latest_risk"] > 5 * new["risk"]
    assert "on the latest rows" in found.finding
    assert "change with time" in next(found.warnings())


def test_a_simpler_method_that_is_clearly_better_on_the_latest_rows_is_named(answer):
    """A trend that a line can follow, under a wave that only the kernels fit between the dates."""
    days = np.arange(300.0)
    y = days / 3 + 3 * np.sin(days / 25) + np.random.default_rng(0).normal(0, 0.1, 300)
    found = answer(
        Task(days[:, None], ["day"], y, np.zeros((300, 0)), [], dates=days, date_name="day")
    )
    assert found.method("target")["gain_low"] > 0 > found.method("target")["latest_gain_high"]
    assert "For later dates, prefer “Ridge" in found.finding


def test_rows_later_than_the_table_get_the_wider_intervals_of_looking_ahead():
    own, days = task(200), np.arange(200.0)
    features, y = np.c_[own.features, days], own.y + 12 * np.sin(days / 16)
    dated = Task(features, [*"abc", "day"], y, own.sources, ["old"], dates=days, date_name="day")
    columns, about = predict(
        dated, Rows(np.c_[np.zeros((2, 3)), [100.5, 230]], np.zeros((2, 1))), 0.9
    )
    within, ahead = columns["high"] - columns["low"]
    assert ahead > 2 * within
    assert about == (2, 0.9, 1, ["day"])


def test_features_that_give_the_target_away_are_named(answer):
    own = task()
    assert not answer(own).facts.reproducing
    assert answer(replace(own, y=np.exp(3 * own.features[:, 2]))).facts.reproducing == ["c"]
    found = answer(replace(own, y=own.features[:, 0] + 2 * own.features[:, 2]))
    assert found.finding.startswith("First check “a” and “c”")


def test_a_model_of_pure_noise_is_said_to_be_no_better_than_the_average(answer):
    own = task()
    assert "average" not in answer(replace(own, sources=own.sources[::-1])).finding
    noise = replace(own, y=own.y - own.sources[:, 0])
    for each in (noise, replace(noise, sources=own.sources[:, :0], source_names=[])):
        assert "does not clearly beat predicting the average" in answer(each).finding


def test_a_source_for_the_other_class_or_in_other_units_is_pointed_out(answer):
    own = task()
    assert "Check that" not in answer(own).finding
    assert "in the target's units" in answer(replace(own, sources=1000 * own.sources)).finding
    churn = replace(own, y=1.0 * (own.y < 0), sources=1 / (1 + np.exp(-own.sources)))
    assert "“stay”" in answer(replace(churn, classes=Classes("churn", "stay", 0, 1))).finding


def test_the_old_models_error_or_a_feature_that_splits_the_classes_is_a_leak():
    own = task()
    error = np.c_[own.features[:, :2], own.y - own.sources[:, 0]]
    assert assess(replace(own, features=error))[1].reproducing == ["c"]
    refund = np.c_[own.features[:, :2], (own.y > 0) * np.exp(own.features[:, 2])]
    assert assess(replace(own, features=refund, y=1.0 * (own.y > 0)))[1].reproducing == ["c"]


def test_rows_of_no_weight_are_not_called_repeats():
    about = assess(task(30, weights=1.0 * (np.arange(30) > 4)))[1]
    assert about.rows == about.distinct == 25


def scored(method, risk, gain, latest_risk=None, latest_gain=0):
    """A row of methods.csv, in which every interval is ± 0.2."""
    values = {"risk": risk, "gain": gain}
    values |= {"latest_risk": latest_risk or risk, "latest_gain": latest_gain}
    ends = {"": 0, "_low": -0.2, "_high": 0.2}
    return {"method": method} | {k + end: v + ends[end] for k, v in values.items() for end in ends}


@pytest.mark.parametrize(
    ("old", "new", "start", "quoted"),
    [
        ((1.1, 0.1, 1.2, -1.8), (1, 0, 3), "Keep the old model", "1.20"),
        ((0.9, -0.1, 3, 0.1), (1, 0, 2.9), "There is no clear gain", "2.90"),
        ((2, 1, 1.05, -0.05), (1, 0, 1.1), "The new model beats", "1.10"),
    ],
)
def test_the_numbers_quoted_for_the_latest_rows_bear_the_advice_out(
    old, new, start, quoted, answer
):
    found = answer(task(20))
    found.facts = replace(found.facts, latest=Latest("day", "2020-01-01", 5, False))
    found.methods = [scored("source", *old), scored("weighted", *new)]
    found.decision = decide(found.methods, found.facts)
    assert found.finding.startswith(start)
    assert f"on the latest rows its squared error is {quoted}" in found.finding


def test_no_clear_gain_names_the_source_over_which_it_is_unclear():
    rows = [scored("source:a", 1.3, 0.3), scored("source:b", 1.5, 0.5), scored("weighted", 1, 0)]
    rows[1]["gain_low"] = -1
    assert decide(rows, assess(task(20))[1])[:2] == ("unclear", rows[1])


def test_a_new_row_with_an_unseen_level_is_outside_the_range(tmp_path):
    table, new = tmp_path / "table.csv", tmp_path / "new.csv"
    table.write_text("town,y\n" + "".join(f"{'ab'[i % 2]},{i}\n" for i in range(12)))
    new.write_text("town\na\nc\n")
    spec = {"path": table, "target": "y", "predict": new}
    rows = load_new_rows(spec)
    about = predict(load_table(spec).task, Rows(rows.features, rows.sources), 0.9, rows.unseen)[1]
    assert about == (2, 0.9, 1, ["town"])
