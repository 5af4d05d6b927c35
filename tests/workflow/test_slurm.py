"""The SLURM profile on a real cluster."""

import os
import tempfile
from pathlib import Path

import cluster
import numpy as np
import pytest
from project import Outcome, Project, differing, require, wait_for

PROFILE = [
    *("--profile", "profiles/slurm", "--group-components", "short=3"),
    *("--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"),
]


@pytest.fixture
def slurm():
    require(cluster.available(), "SLURM (slurmctld, slurmd, slurm-client, munge) and root")
    # munge wants a short path to its socket, in folders that anyone can enter.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)  # noqa: PTH101
        with cluster.Cluster(Path(folder)).running() as running:
            yield running


def test_a_cluster_run_survives_a_cancelled_job_and_an_edit_and_gives_the_local_bytes(
    slurm, quick, tmp_path
):
    project = Project.create(tmp_path / "project")
    project.env |= slurm.env
    with (tmp_path / "output").open("w") as output:
        process = project.start(*PROFILE, config="config/quick.yaml", cores=None, stdout=output)
        try:
            victim, *_ = wait_for(lambda: slurm.ask("squeue", "-h", "-t", "running", "-o", "%i"))
            slurm.ask("scancel", victim)
            project.edit("config/quick.yaml", "precision: 0.05", "precision: 0.1\nseed: 1")
            process.wait(400)
        finally:
            process.kill()
    outcome = Outcome(process.returncode, (tmp_path / "output").read_text())
    assert outcome.code == 0, outcome.text[-6000:]
    assert differing(project.published(), quick.published()) == []

    states = slurm.ask("squeue", "-h", "-t", "all", "-o", "%T")
    assert states.count("CANCELLED") == 1
    assert set(states) == {"CANCELLED", "COMPLETED"}
    remote = ("refine", "calibrate", "compare", "search")
    bundles = [
        path for path in project.results.glob(".cache/*/*.zip") if path.parent.name in remote
    ]
    assert states.count("COMPLETED") < len(bundles)
    assert len(set(slurm.ask("squeue", "-h", "-t", "all", "-o", "%N"))) == 2


def test_a_pack_runs_two_at_once_and_the_login_node_no_more_than_it_may(slurm, tmp_path):
    experiments = {
        f"e{seed}": {"population": {"kind": "linear", "points": 99, "seed": seed}, "m": 4}
        for seed in range(4)
    }
    project = Project.create(tmp_path / "project", {"replicates": 20, "experiments": experiments})
    project.env |= slurm.env
    # Each job notes when it starts and ends, and lasts long enough to meet another.
    noted = """
    import time
    for change in (1, -1):
        with open(f"{job.stage}.times", "a") as file:
            print(time.time(), change, file=file)
        time.sleep(1 + change)
"""
    project.edit(
        "scripts/htl_stability/stages/launch.py", "    gc.freeze()\n", f"    gc.freeze(){noted}"
    )
    options = [*PROFILE, "--group-components", "short=99", "--until", "simulate"]
    outcome = project.run(*options, "--set-threads", "populate=8", cores=None)
    assert "threads: 8" in outcome.text

    def most_at_once(stage):
        times = np.loadtxt(project.folder / f"{stage}.times")
        return times[times[:, 0].argsort(), 1].cumsum().max()

    assert slurm.ask("squeue", "-h", "-t", "all", "-o", "%C") == ["2"]
    assert (most_at_once("simulate"), most_at_once("populate")) == (2, 2)
