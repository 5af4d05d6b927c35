"""After any edit, an incremental run equals a clean one and does no more than it must."""

import os
import shutil
from importlib import metadata

import pandas as pd
import pytest
import yaml
from project import differing

CODE = "scripts/htl_stability"
DRAWN = {"draw": 5, "compose": 1}
BOUNDED = {"evaluate": 2, "tabulate": 1, "judge": 1} | DRAWN
MEASURED = {"measure": 2} | BOUNDED
ONE_EXPERIMENT = {
    "simulate": 1,
    "calibrate": 1,
    "compare": 1,
    "measure": 1,
    "evaluate": 1,
    "tabulate": 1,
    "judge": 1,
    "compose": 1,
}
EDITS = {}


def edit(rules, simulations=None):
    def register(change):
        EDITS[change.__name__] = change, rules, simulations

    return register


@edit({"draw": 1, "compose": 1})
def style_of_one_figure(project):
    project.config["figures"]["first"]["style"] = {"font_size": 9}


@edit(DRAWN)
def plotting_code(project):
    project.edit(f"{CODE}/report/figures/style.py", "#009E73", "#007755")


@edit(BOUNDED | {"compare": 2, "assess": 1})
def code_of_a_method(project):
    project.edit(f"{CODE}/learning/methods/recalibrated.py", "[1e-8]", "[1e3]")


@edit(MEASURED | {"calibrate": 2})
def delta(project):
    project.config["delta"] = 0.01


@edit(BOUNDED)
def code_of_a_bound(project):
    project.edit(f"{CODE}/bounds.py", "+ 3 * gamma", "+ 30 * gamma")


@edit(ONE_EXPERIMENT | {"draw": 3}, ["made, m=30, replicates 1 to 60"])
def one_more_m(project):
    project.config["experiments"]["made"]["m"].append(30)


@edit(ONE_EXPERIMENT | {"populate": 1, "draw": 2}, ["new, m=6, replicates 1 to 60"])
def new_experiment(project):
    population = {"kind": "sphere", "dimension": 2, "directions": 5}
    project.config["experiments"]["new"] = {"population": population, "m": [6], "lambda": [0.5]}


@edit(
    MEASURED | {"simulate": 2},
    ["made, m=10, replicates 61 to 5000", "own, m=8, replicates 61 to 5000"],
)
def more_replicates(project):
    project.config["replicates"] = 5000


@edit(MEASURED)
def fewer_replicates(project):
    project.config["replicates"] = 25


@edit(MEASURED | {"simulate": 2, "calibrate": 2, "compare": 2})
def numerics_code(project):
    project.edit(f"{CODE}/engine/samples.py", "PAIRS = 256", "PAIRS = 5")


@edit(
    MEASURED
    | dict.fromkeys(["populate", "simulate", "calibrate", "compare"], 2)
    | {"assess": 1, "construct": 1}
)
def version_of_a_package(project):
    record = project.folder / "newer" / "threadpoolctl-99.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: threadpoolctl\nVersion: 99\n")
    assert metadata.version("threadpoolctl") != "99"
    project.env["PYTHONPATH"] = "newer"


@edit(ONE_EXPERIMENT | {"populate": 1, "assess": 1, "draw": 3}, ["own, m=8, replicates 1 to 60"])
def data_with_an_old_date(project):
    path = project.folder / "data.csv"
    before = path.stat()
    project.edit("data.csv", "1", "2")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@edit({"tabulate": 1, "judge": 1, "draw": 1, "compose": 1})
def experiment_removed(project):
    del project.config["experiments"]["own"]


@edit({"compose": 1})
def figure_removed(project):
    del project.config["figures"]["first"]


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_reruns_what_depends_on_it_and_gives_a_clean_run_s_bytes(name, small, tmp_path):
    change, rules, simulations = EDITS[name]
    project = small.copy(tmp_path / "incremental")
    change(project)
    project.save()
    forgetful = project.copy(tmp_path / "forgetful", without=[".snakemake"])
    clean = project.copy(tmp_path / "clean", without=[".snakemake", "results"])
    clean.run()
    assert differing(clean.published(), small.published())
    for each in (project, forgetful):
        outcome = each.run()
        assert outcome.rules == rules
        assert simulations in (None, outcome.simulations)
        assert differing(each.published(), clean.published()) == []
    if name in ("one_more_m", "new_experiment"):
        old = small.table("measurements").drop(columns="setting")
        pd.testing.assert_frame_equal(old.merge(project.table("measurements")[old.columns]), old)


@pytest.mark.parametrize("forget", [[], [".snakemake"]])
def test_what_changes_no_meaning_runs_nothing(forget, small, tmp_path):
    project = small.copy(tmp_path / "project", without=forget)
    assert "Nothing to be done" in project.run().text

    def backwards(value):
        if isinstance(value, dict):
            return {key: backwards(value[key]) for key in sorted(value, reverse=True)}
        return value[::-1] if isinstance(value, list) else value

    text = yaml.safe_dump(backwards(project.config | {"seed": 2013}), sort_keys=False)
    (project.folder / "study.yaml").write_text(text)
    project.edit("study.yaml", "0.001", "1e-3")
    cached = project.results.glob(".cache/populate/*.zip")
    for path in [*project.folder.glob("*.*"), *project.folder.glob("scripts/**/*.py"), *cached]:
        path.touch()
    assert "Nothing to be done" in project.run(cores=1).text


@pytest.mark.parametrize("forget", [False, True])
def test_a_value_changed_and_changed_back_is_only_copied_back(forget, small, tmp_path):
    project = small.copy(tmp_path / "project")
    assert project.run("--config", "seed=1").rules["simulate"] == 2
    if forget:
        shutil.rmtree(project.folder / ".snakemake")
    assert project.run().rules == {}
    assert differing(project.published(), small.published()) == []


def test_one_file_asked_for_by_name_is_fresh_and_nothing_stale_stays_beside_it(small, tmp_path):
    project = small.copy(tmp_path / "project", without=[".snakemake"])
    project.config["replicates"] = 30
    assert "draw" not in project.save().run("results/tables/measurements.csv").rules
    assert set(project.table("measurements")["replicates"]) == {30}
    assert not [name for name in project.published() if not name.startswith("tables/")]


def test_forcing_a_rule_still_brings_all_else_up_to_date(small, tmp_path):
    project = small.copy(tmp_path / "project")
    del project.config["figures"]["first"]
    assert project.save().run("--forcerun", "construct").rules == {
        "construct": 1,
        "judge": 1,
        "draw": 1,
        "compose": 1,
    }
    assert not list(project.results.glob("figures/first.*"))


def test_switching_studies_and_pruning_mix_nothing_and_spare_the_user_s_files(
    small, quick, tmp_path
):
    project = small.copy(tmp_path / "project")
    mine = ["figures/sketch.png", "tables/notes.csv", ".cache/simulate/notes.zip"]
    for name in mine:
        (project.results / name).write_text("mine")
    project.run(config="config/quick.yaml", cores=1)
    assert differing(project.published(), quick.published()) == mine[:2]

    project.run("prune", config="config/quick.yaml")
    bundles = [{p.name for p in each.results.glob(".cache/*/*.zip")} for each in (project, quick)]
    assert bundles[0] == bundles[1] | {"notes.zip"}
    assert [(project.results / name).read_text() for name in mine] == ["mine"] * 3
    assert "Nothing to be done" in project.run(config="config/quick.yaml").text
