"""The wheel, installed outside the checkout, with and without conda."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from project import BIN, ROOT, Project, houses, require

pytestmark = pytest.mark.xdist_group("installed")


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr[-6000:]
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The environment variables of a user who has the wheel, and nothing of the checkout."""
    folder = tmp_path_factory.mktemp("installed")
    call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    call(BIN / "uv", "venv", "--python", sys.executable, folder / "venv")
    python = folder / "venv" / "bin" / "python"
    wheel = next(folder.glob("*.whl"))
    call(BIN / "uv", "pip", "install", "--python", python, "-c", ROOT / "requirements.lock", wheel)
    return os.environ | {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my study").mkdir()
    return tmp_path / "my study"


def test_the_manual_s_commands_take_a_table_from_init_to_the_report(installed, folder):
    houses(120).rename(columns={"old": "old_model"}).to_csv(folder / "data.csv", index=False)
    page = (ROOT / "docs" / "own-data.md").read_text()
    commands = re.search(r"```sh\n(htl-stability init.*?)```", page, re.DOTALL)[1].splitlines()
    said = "".join(call(*shlex.split(line), cwd=folder, env=installed) for line in commands)
    assert "'town': feature (one-hot, 3 levels)" in said
    assert said.endswith("Start with results/report.html\n")
    transfer = Project(folder).table("transfer")
    assert list(transfer["m"]) == [5, 10, 20, 50, 96]
    assert transfer["htl_gain"][0] > 4 * transfer["htl_gain_se"][0]
    assert "Use the new model" in (folder / "results" / "report.html").read_text()
    assert call("htl-stability", "--version", env=installed).startswith("htl-stability 0.")
    assert "hypothesis" in call("htl-stability", "--help", env=installed)


def test_conda_environments_hide_the_host_and_agree_with_pip(installed, quick, folder, tmp_path):
    require(shutil.which("conda"), "conda")
    # Python runs this at the start of any process that can see the host's PYTHONPATH.
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\nif any(a.endswith('launch.py') for a in sys.orig_argv):\n    os._exit(9)\n"
    )
    arguments = "--sdm conda --conda-not-block-search-path-envvars --configfile quick.yaml".split()  # noqa: SIM905
    said = call(
        "htl-stability", *arguments, cwd=folder, env=installed | {"PYTHONPATH": str(tmp_path)}
    )
    assert said.count("Creating conda environment") == len(list(ROOT.glob("envs/*.yaml")))
    assert '"environment": "conda"' in (folder / "results" / "provenance.json").read_text()
    for name in ("measurements", "bounds"):
        ours, theirs = Project(folder).table(name), quick.table(name)
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-9, atol=0)
        assert np.isfinite(ours["source_risk"]).all()
