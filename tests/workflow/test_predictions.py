"""`predict:` as a product of the workflow."""

import pandas as pd
import pytest
from htl_stability import TransferRidge
from htl_stability.config.reading import read_config
from htl_stability.errors import InputError
from htl_stability.plan.preflight import preflight
from htl_stability.plan.study import plan_study
from project import houses

ENCODED = ["old", "age", "area", "town_north", "town_south", "town_west"]


def test_new_rows_get_the_librarys_predictions_and_an_edit_reruns_little(
    small, tmp_path, monkeypatch
):
    project = small.copy(tmp_path / "study")
    monkeypatch.chdir(project.folder)
    new = houses(6, seed=5).assign(town=["west"] * 5 + ["east"], age=[30] * 5 + [200])
    new[["town", "old", "area", "age"]].to_csv("new.csv", index=False)
    project.config["experiments"]["own"]["population"]["predict"] = "new.csv"
    assert project.save().run().rules == {"predict": 1, "compose": 1}

    old, x = houses(), pd.get_dummies(new).reindex(columns=ENCODED, fill_value=0)
    known = pd.get_dummies(old)[ENCODED]
    model = TransferRidge(["old"]).fit(known, old["price"])
    written = pd.read_csv("results/predictions/own.csv")
    assert list(written) == ["file", "row", "prediction", "low", "high"]
    assert written[["file", "row"]].values.tolist() == [["new.csv", row] for row in range(2, 8)]
    expected = [model.predict(x), *model.predict_interval(x)]
    for column, values in zip(["prediction", "low", "high"], expected, strict=True):
        assert written[column].to_numpy() == pytest.approx(values)
    assert project.table("methods")["risk"].to_numpy() == pytest.approx(model.compare()["risk"])
    beyond = ((x < known.min()) | (x > known.max())).any(axis=1)
    assert f"labelled ones: {beyond.sum()} of 6" in (project.results / "report.html").read_text()

    def planned():
        preflight.cache_clear()  # as in a new run
        return plan_study(read_config(project.config), conda=False).planner.jobs

    before = planned()
    project.edit("new.csv", "east", "west")
    assert {job.stage for key, job in planned().items() if key not in before} == {
        "predict",
        "compose",
    }
    project.edit("new.csv", "area", "size")
    with pytest.raises(InputError, match="area"):
        planned()
