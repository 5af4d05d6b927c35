import fcntl
import os

import pytest
from project import Project


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Build something a single time, however many test processes ask for it."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def build(name, make):
        with (base / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (base / f"{name}.done").exists():
                make(base / name)
                (base / f"{name}.done").touch()
        return base / name

    return build


@pytest.fixture(scope="session")
def small(once):
    """A finished run of a small study. Tests copy it before they change anything."""
    return Project(once("small", lambda folder: Project.create(folder).run()))


@pytest.fixture(scope="session")
def quick(once):
    """A finished local run of config/quick.yaml."""

    def make(folder):
        outcome = Project.create(folder).run(config="config/quick.yaml", quiet=True)
        (folder / "printed.txt").write_text(outcome.text)

    return Project(once("quick", make))
