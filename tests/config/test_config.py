"""A config is refused with its path and reason, or means what was typed."""

import json
import re

import pytest
import yaml
from htl_stability.config.model import schema
from htl_stability.config.reading import read_config
from htl_stability.errors import InputError
from htl_stability.plan.planner import cover
from htl_stability.plan.study import plan_study
from project import ROOT

LINEAR = "experiments:\n  e:\n    population: {kind: linear}\n"


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def from_text(text):
        (tmp_path / "c.yaml").write_bytes(text.encode())
        return plan_study(read_config(yaml.safe_load(text), ["c.yaml"]), conda=False)

    return from_text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LINEAR + "replicats: 5", "replicats: unknown key (did you mean replicates?)"),
        (LINEAR + "    lamda: [1]", "experiments.e.lamda: unknown key (did you mean lambda?)"),
        (LINEAR.replace("}", ", nois: 1}"), "experiments.e.population.nois: unknown key"),
        (LINEAR.replace("linear", "lineer"), "experiments.e.population.kind: must be one of"),
        (
            LINEAR + "    m: [5]\n    m: [6]",
            "experiments.e.m: this key is repeated (c.yaml, line 5)",
        ),
        (LINEAR + "    m: [5, 5]", "experiments.e.m: lists 5 twice"),
        (LINEAR + "    m: [1]", "experiments.e.m.0: must be greater than or equal to 2"),
        (LINEAR + "    m: [2.5]", "experiments.e.m.0: must be a valid integer"),
        (LINEAR + "    m: [020]", "experiments.e.m: 020 has a leading zero"),
        (LINEAR + "    m: []", "experiments.e.m: "),
        (LINEAR + "    lambda: [0]", "experiments.e.lambda.0: must be greater"),
        (LINEAR + "    lambda: [.nan]", "experiments.e.lambda.0: must be a finite number"),
        (LINEAR + "    lambda: 0,1", "experiments.e.lambda.0: must be a number, not '0,1'"),
        (LINEAR + "    clip: [-1]", "experiments.e.clip.0: must be auto, none or a number above 0"),
        (LINEAR + "delta: 1", "delta: must be less than"),
        (LINEAR + "seed: yes", "seed: must be a number, not true"),
        (LINEAR + "replicates: 1", "replicates: must be exact or a whole number from 2"),
        (
            LINEAR + "replicates: exact",
            "experiments.e.replicates: exact enumerates at most 200,000",
        ),
        (
            LINEAR.replace("}", ", points: 9}") + "replicates: exact",
            "m = 20 on 9 points has 3,108,105",
        ),
        (LINEAR.replace("  e:", "  =e$:"), "the name '=e$' becomes a file name"),
        (
            LINEAR + "figures: {f: {kind: defect, experiments: [x]}}",
            "figures.f.experiments: there is no x",
        ),
        (
            LINEAR + "figures: {f: {kind: defect, experiments: [e], m: 7}}",
            "e has 20, 50, 100, but not 7",
        ),
        (
            LINEAR + "figures: {f: {kind: against_m, experiments: [e], m: 20}}",
            "does not hold m fixed",
        ),
        (LINEAR + "conjectures: lost.py", "conjectures: there is no file lost.py"),
        (LINEAR.replace("}", ", points: 1e6, dimension: 5000}"), "it has over 1e+08 numbers"),
        (
            LINEAR.replace("}", f", noise: {list(range(99))}, source_error: {list(range(99))}}}"),
            "the limits are",
        ),
        (
            LINEAR.replace("linear", "digits, source_digits: [4, 1]"),
            "the source would see target rows",
        ),
        ("seed: 1", "experiments: this key is required"),
    ],
)
def test_a_bad_config_is_refused_with_its_path_and_reason(plan, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        plan(text)


def test_a_bare_search_section_is_on_and_a_setting_is_matched_by_value(plan):
    figure = "figures: {f: {kind: defect, experiments: e, setting: noise=1}}\nsearch:"
    study = plan(LINEAR.replace("}", ", noise: [1, 2, 3]}") + figure)
    assert "search" in {job.stage for job in study.planner.jobs.values()}
    assert study.products["figure-f"].job.params["held"][0]["setting"] == "noise=1.0"


def test_all_the_problems_are_reported_together(plan):
    with pytest.raises(InputError, match=r"(?s)seed: .*delta: "):
        plan(LINEAR + "seed: -1\ndelta: 2")


@pytest.mark.parametrize(
    "typed",
    [
        "    m: 1e3\n    lambda: [1e-3, 1.0e-1]\n    clip: [Auto, None]\nreplicates: 2e3",
        "    m: ['1000']\n    lambda: 0.1, 0.001\n    clip: [inf, auto]\nfigures:\nstyle:",
        "    m:\r\n      - 1_000\r\n    lambda: [.001, .1]\r\n    clip: [auto, null]\r\n",
    ],
)
def test_ordinary_ways_of_typing_plan_the_same_jobs(plan, typed):
    clean = plan(LINEAR + "    m: [1000]\n    lambda: [0.001, 0.1]")
    assert plan(LINEAR + typed).planner.jobs.keys() == clean.planner.jobs.keys()


def test_snakemake_stops_on_a_bad_config_or_table_with_no_traceback_and_loses_nothing(
    small, tmp_path
):
    project = small.copy(tmp_path / "project")
    wrong_key = project.attempt("--config", "replicats=5")
    with (project.folder / "data.csv").open("a") as file:
        file.write("1,large,north,2,3\n")
    wrong_cell = project.attempt("--config", "seed=5")
    assert "replicats: unknown key" in wrong_key.text
    assert "data.csv, row 82, column 'area'" in wrong_cell.text
    for outcome in (wrong_key, wrong_cell):
        assert outcome.code != 0
        assert "Traceback" not in outcome.text
        assert "Job " not in outcome.text
    assert project.published() == small.published()


def test_the_paper_s_study_is_dozens_of_jobs_and_none_asks_for_hours(plan):
    jobs = plan((ROOT / "config" / "paper.yaml").read_text()).planner.jobs.values()
    seconds = [job.seconds for job in jobs if job.stage == "refine"]
    assert 20 < len(seconds) < 100
    assert max(seconds) < 900


def test_blocks_reuse_what_is_finished_and_cut_the_rest_at_the_boundaries():
    finished = [range(0, 30), range(0, 10), range(150, 400)]
    blocks = list(cover(250, finished, iter(range(100, 1000, 100))))
    assert blocks == [range(0, 30), range(30, 100), range(100, 150), range(150, 400)]


def test_the_shipped_schema_is_the_model_s():
    assert json.loads((ROOT / "config" / "schema.json").read_text()) == schema()
