"""A run replaces no file that it did not write or that it reads, and mends its own."""

import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from htl_stability.cache.storage import write_bundle
from htl_stability.config.reading import read_config
from htl_stability.errors import InputError
from htl_stability.plan.folder import Folder
from htl_stability.plan.params.publish import Params
from htl_stability.plan.study import plan_study
from htl_stability.stages import publish
from project import SMALL, differing, houses, require


def survey(table="data.csv", config_files=(), **keys):
    own = {"population": {"kind": "table", "path": table, "target": "price"}}
    config = read_config({"experiments": {"own": own}} | keys)
    return Folder(plan_study(config, conda=False), [Path(file) for file in config_files])


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    houses().to_csv("data.csv", index=False)
    return tmp_path


def write(path, text="mine"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def put_out(product, name, origins):
    """Publish a product of one file."""
    bundle = f"results/.cache/draw/{product}-{origins[product]}.zip"
    write_bundle(Path(bundle), [(f"files/{name}", product.encode())], lambda: None)
    Path("results/.cache/publish").mkdir(exist_ok=True)
    publish.run(Params("results", product, bundle, origins, []), 1)


def test_a_stray_file_among_the_witnesses_has_no_current_result_withdrawn(here):
    origins = {"tables": "1", "report": "2"}
    put_out("tables", "tables/bounds.csv", origins)
    write("results/witnesses/.DS_Store")
    survey().take("this run")
    put_out("report", "report.html", origins)
    assert Path("results/tables/bounds.csv").read_text() == "tables"
    assert Path("results/witnesses/.DS_Store").read_text() == "mine"


@pytest.mark.parametrize("linked", [".cache", "figures"])
def test_a_folder_may_be_a_link_to_another_file_system(here, linked):
    memory = Path("/dev/shm")
    require(memory.is_dir() and memory.stat().st_dev != here.stat().st_dev, "a second file system")
    with tempfile.TemporaryDirectory(dir=memory) as elsewhere:
        Path("results").mkdir()
        Path("results", linked).symlink_to(elsewhere)
        put_out("figure-a", "figures/a.csv", {"figure-a": "1"})
        assert [path.name for path in Path("results/figures").iterdir()] == ["a.csv"]


def test_files_and_folders_that_the_workflow_did_not_write_are_named_together(here):
    mine = ["report.html", "figures/overview_own.pdf", "witnesses/sharp.gamma.yaml"]
    for name in [*mine, "tables/bounds.csv/inside", "witnesses/my_case.yaml", "notes.txt"]:
        write(f"results/{name}")
    (here / "results" / "provenance.json").symlink_to("nowhere")
    with pytest.raises(InputError) as refusal:
        survey(search={})
    named = {line.split(":")[0].strip() for line in str(refusal.value).splitlines()[1:-1]}
    assert named == {f"results/{n}" for n in [*mine, "tables/bounds.csv", "provenance.json"]}


def test_an_input_is_not_replaced_even_if_the_workflow_once_wrote_it(here):
    write("tables/measurements.csv", Path("data.csv").read_text())
    write("provenance.json")
    files = dict.fromkeys(["tables/measurements.csv", "provenance.json"], "0")
    write(".published.json", json.dumps({"tables": {"origin": "0", "files": files}}))
    Path("link.csv").symlink_to("tables/measurements.csv")
    with pytest.raises(InputError, match=r"(?s)measurements.csv: this study reads.*provenance"):
        survey("link.csv", ["provenance.json"], results=".")


def test_snakemake_refuses_before_any_work(small, tmp_path):
    project = small.copy(tmp_path / "project", without=[".snakemake", "results"])
    write(project.folder / "tables/measurements.csv", (project.folder / "data.csv").read_text())
    project.config["experiments"]["own"]["population"]["path"] = "tables/measurements.csv"
    outcome = project.save().attempt("--config", "results=.")
    assert outcome.code != 0
    assert "tables/measurements.csv: this study reads it" in outcome.text
    assert "Traceback" not in outcome.text
    assert not (project.folder / ".cache").exists()
    assert (project.folder / "tables/measurements.csv").read_text().startswith("age,area")


def test_results_in_the_working_folder_can_be_asked_for_by_path(small, tmp_path):
    project = small.copy(tmp_path / "project", without=[".snakemake", "results"])
    shutil.copytree(small.results, project.folder, dirs_exist_ok=True)
    outcome = project.run("figures/first.pdf", "--dry-run", "--config", "results=.")
    assert "Nothing to be done" in outcome.text
    assert len(outcome.text.splitlines()) < 10


def test_an_edited_result_is_kept_and_a_deleted_one_restored(small, tmp_path):
    project = small.copy(tmp_path / "project")
    project.edit("results/tables/bounds.csv", "made", "mine")
    edited = (project.results / "tables/bounds.csv").read_bytes()
    (project.results / "figures" / "first.pdf").unlink()
    outcome = project.run()
    assert outcome.rules == {}
    assert differing(project.published(), small.published()) == []
    (kept,) = project.results.glob("edited/*/tables/bounds.csv")
    assert kept.read_bytes() == edited
    assert str(kept.relative_to(project.folder)) in outcome.text


def test_a_cut_ledger_and_cut_bundles_are_made_again_and_nothing_stale_stays(small, tmp_path):
    project = small.copy(tmp_path / "project")
    cut = ["populate/own-*.zip", "evaluate/*.zip", "measure/made-*.zip", "simulate/made-*.zip"]
    paths = [path for pattern in cut for path in project.results.glob(f".cache/{pattern}")]
    for path in [*paths, project.results / ".published.json"]:
        os.truncate(path, path.stat().st_size // 2)
    del project.config["figures"]["first"]
    rules = project.save().run().rules
    assert (rules["evaluate"], rules["measure"], rules["simulate"]) == (
        len(SMALL["experiments"]),
        1,
        1,
    )
    now, before = project.published(), small.published()
    assert not [name for name in now if "first" in name]
    assert now["tables/measurements.csv"] == before["tables/measurements.csv"]


def test_a_folder_in_the_first_format_is_taken_over(small, here):
    """Its ledger has today's form, but other origins, and its cache has other names."""
    shutil.copytree(small.results, "results", ignore=shutil.ignore_patterns(".cache"))
    ledger = json.loads(Path("results/.published.json").read_text())
    old = {name: entry | {"origin": 20 * "0"} for name, entry in ledger.items()}
    write("results/.published.json", json.dumps(old))
    write(f"results/.cache/draw/{20 * '0'}.zip")
    assert survey().stale >= {"tables", "claims", "report"}
