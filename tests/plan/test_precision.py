"""`precision` and `replicates`, from the config to the table of cells."""

import importlib
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from htl_stability.cache.arrays import read_arrays
from htl_stability.cache.job import restored
from htl_stability.cache.storage import write_bundle
from htl_stability.config.model import KEPT
from htl_stability.config.reading import read_config
from htl_stability.errors import InputError
from htl_stability.estimates.strata import Strata
from htl_stability.plan.experiments import MOST_SECONDS, plan_measurements
from htl_stability.plan.planner import Planner
from htl_stability.plan.populations import plan_populations

LINEAR = {"kind": "linear", "points": 100, "dimension": 3}
EXPERIMENT = {"population": LINEAR, "m": [8, 40], "lambda": [0.01, 1]}


def planned(folder, own=(), **study):
    config = read_config(study | {"experiments": {"e": EXPERIMENT | dict(own)}})
    planner = Planner(str(folder), conda=False)
    populations = plan_populations(planner, "e", config.experiments["e"])
    plan_measurements(planner, config, "e", populations)
    return list(planner.jobs.values())


def measured(folder, own=(), **study):
    """Run the jobs that are missing. Returns the cells, and the bytes of their bundle."""
    for job in planned(folder, own, **study):
        if not Path(job.output).exists():
            stage = importlib.import_module(f"htl_stability.stages.{job.stage}")
            params = restored(stage.Params, json.loads(json.dumps(job.params)))
            write_bundle(Path(job.output), stage.run(params, 1), job.verify)
    return pd.DataFrame(read_arrays(job.output, "cells")), Path(job.output).read_bytes()


@pytest.fixture
def drawn(monkeypatch):
    """The numbers of plain replicates that each call of the engine draws."""
    counts, draw = [], Strata.__call__

    def counting(self, piece, *others):
        counts.append((piece.stop - piece.start) * (piece.stratum == "plain"))
        return draw(self, piece, *others)

    monkeypatch.setattr(Strata, "__call__", counting)
    return counts


@pytest.mark.parametrize(
    ("study", "own", "replicates", "precision"),
    [
        ({}, {}, 2000, None),
        ({"precision": 0.01}, {}, None, 0.01),
        ({"precision": 0.01, "replicates": 500}, {}, 500, None),
        ({"precision": 0.01}, {"replicates": "exact"}, "exact", None),
        ({"replicates": 500}, {"precision": 0.1}, None, 0.1),
        ({"precision": 0.01}, {"precision": 0.1, "replicates": 50}, 50, None),
    ],
)
def test_an_experiment_outranks_the_study_and_side_by_side_replicates_wins(
    study, own, replicates, precision
):
    config = read_config(study | {"experiments": {"e": EXPERIMENT | own}})
    assert (config.replicates_of("e"), config.precision_of("e")) == (replicates, precision)


def test_each_cell_gets_what_it_needs_and_those_that_reach_the_cap_say_so(tmp_path):
    cells, _ = measured(tmp_path, precision=0.02, max_replicates=1000)
    errors = (cells[["moment_se", "gamma_se"]] / cells[["moment", "gamma"]].to_numpy()).max(axis=1)
    assert (cells["fell_short"] == (errors > 0.02)).all()
    assert set(cells.query("fell_short")["replicates"]) == {1000}
    assert cells.query("m == 40")["replicates"].max() < 1000


@pytest.mark.parametrize(
    "earlier", [{"precision": 0.06}, {"precision": 0.02}, {"replicates": 300}], ids=str
)
def test_earlier_work_is_reused_and_leaves_no_trace_in_the_bytes(earlier, tmp_path, drawn):
    cells, clean = measured(tmp_path / "clean", precision=0.03)
    before, _ = measured(tmp_path / "used", **earlier)
    drawn.clear()
    assert measured(tmp_path / "used", precision=0.03)[1] == clean
    missing = (cells["replicates"] - before["replicates"]).groupby(cells["m"]).max()
    assert sum(drawn) == missing.clip(lower=0).sum()


def test_a_fixed_number_gives_the_same_bytes_from_any_blocks(tmp_path):
    for replicates in (70, 1000, 2500):
        measured(tmp_path / "used", replicates=replicates)
    for replicates in (2, 60, 2100):
        folders = tmp_path / "used", tmp_path / str(replicates)
        used, clean = (measured(folder, replicates=replicates) for folder in folders)
        assert used[1] == clean[1]
        assert set(used[0]["replicates"]) == {replicates}


def test_a_precision_enumerates_the_cells_with_few_possible_samples(tmp_path):
    cells, _ = measured(tmp_path, {"population": LINEAR | {"points": 4}}, precision=0.05)
    assert (cells["exact"] == (cells["m"] == 8)).all()
    assert ((cells["moment_se"] == 0) == cells["exact"]).all()


def test_a_cell_whose_quantiles_are_drawn_gets_the_plain_replicates_for_them(tmp_path):
    figures = {"tails": {"kind": "coverage", "experiments": ["e"], "m": 8}}
    cells, _ = measured(tmp_path, precision=0.1, figures=figures)
    assert ((cells["kept"] == KEPT) == (cells["m"] == 8)).all()


def test_cheap_cells_share_a_job_and_costly_ones_get_their_own_with_a_bounded_time(tmp_path):
    def refinements(own):
        return [job for job in planned(tmp_path, own, precision=0.01) if job.stage == "refine"]

    assert len(refinements({})) == 1
    costly = refinements(
        {"population": LINEAR | {"points": 9000, "dimension": 400}, "m": [5000, 9000]}
    )
    assert len(costly) == 2
    assert all(MOST_SECONDS / 2 < job.seconds < 1.1 * MOST_SECONDS for job in costly)


def test_a_precision_on_the_command_line_outranks_the_file_s_replicates(small, tmp_path):
    text = small.copy(tmp_path / "project").run("-n", "--config", "precision=0.1").text
    assert re.search(r"^refine +2$", text, re.MULTILINE)


@pytest.mark.parametrize("then", [{"precision": 0.1}, {"replicates": 20}])
def test_replicates_that_are_damaged_inside_their_bundle_are_drawn_again(tmp_path, then):
    measured(tmp_path / "used", replicates=40)
    bundle = min((tmp_path / "used").glob(".cache/simulate/*.zip"))
    content = bytearray(bundle.read_bytes())
    content[1000] ^= 1
    bundle.write_bytes(content)
    with pytest.raises(InputError, match="was damaged, and is deleted"):
        measured(tmp_path / "used", **then)
    assert measured(tmp_path / "used", **then)[1] == measured(tmp_path / "clean", **then)[1]


def test_the_progress_bar_expects_a_refinement_to_stop_long_before_its_cap(tmp_path):
    jobs = planned(tmp_path, {"m": [2000]}, precision=0.1)
    (job,) = (job for job in jobs if job.stage == "refine")
    assert 0 < job.likely_seconds < job.seconds / 5
