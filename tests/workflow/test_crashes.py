"""Whatever stops a run, the same command finishes it with the same bytes."""

import contextlib
import os
import random
import resource
import signal
import subprocess

import psutil
import pytest
from project import differing, wait_for


@pytest.fixture
def project(small, tmp_path):
    return small.copy(tmp_path / "project", without=[".snakemake", "results"])


def read_until(process, text, times=1):
    for line in process.stdout:
        times -= text in line
        if not times:
            return
    raise AssertionError(f"the run ended before {text!r}")


def finished_bundles(project):
    return {path: path.stat().st_ino for path in project.results.glob(".cache/simulate/*.zip")}


def test_kills_at_random_moments_resume_to_the_same_bytes(project, small):
    """Snakemake alone, which leaves its jobs running, takes turns with the whole process group."""
    rng = random.Random(0)
    for turn in range(10):
        process = project.start(start_new_session=True)
        read_until(process, "Finished jobid")
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(rng.uniform(0, 0.15))
        (os.killpg if turn % 2 else os.kill)(process.pid, signal.SIGKILL)
        process.communicate()
        assert set(small.published().items()) >= set(project.published().items())
        if (project.results / "report.html").exists():
            break
    project.run()
    assert differing(project.published(), small.published()) == []


def test_ctrl_c_keeps_the_finished_simulations(project, small):
    process = project.start(start_new_session=True)
    read_until(process, "(Rule: simulate)", times=2)
    os.killpg(process.pid, signal.SIGINT)
    process.communicate()
    assert process.returncode != 0
    before = finished_bundles(project)
    assert "simulate" not in project.run().rules
    assert "Nothing to be done" in project.run().text
    assert finished_bundles(project) == before
    assert differing(project.published(), small.published()) == []


def test_no_process_outlives_a_killed_run_for_long(project):
    process = project.start()
    read_until(process, "(Rule: measure)")
    family = psutil.Process(process.pid).children(recursive=True)
    assert any("--serve" in member.cmdline() for member in family if member.is_running())
    process.kill()
    process.communicate(timeout=90)  # which ends once all that share its output have


def test_a_write_that_fails_half_way_leaves_no_partial_result(project, small):
    """The kernel's limit on a file's size cuts writes short, as a full disk does."""
    limit = 60_000
    outcome = project.attempt(
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    assert outcome.code != 0
    assert "File too large" in outcome.text
    assert not list(project.results.glob("**/*.tmp"))
    project.run()
    assert differing(project.published(), small.published()) == []


@contextlib.contextmanager
def paused(project):
    """A run, held still from its first job until the block ends."""
    process = project.start()
    read_until(process, "Finished jobid")
    process.send_signal(signal.SIGSTOP)
    children = psutil.Process(process.pid).children
    wait_for(lambda: all(c.status() == "zombie" or "--serve" in c.cmdline() for c in children()))
    try:
        yield process
    finally:
        process.send_signal(signal.SIGCONT)


def test_a_second_run_is_refused_and_harms_nothing(project, small):
    with paused(project) as first:
        second = project.attempt()
    first.communicate()
    assert second.code != 0
    assert "Another run is already working in results/" in second.text
    assert "Traceback" not in second.text
    assert first.returncode == 0
    assert differing(project.published(), small.published()) == []


def test_code_edited_during_a_run_is_not_filed_under_the_old_digest(project, small):
    file = "scripts/htl_stability/bounds.py"
    with paused(project) as process:
        project.edit(file, "+ 3 * gamma", "+ 30 * gamma")
    text, _ = process.communicate()
    assert "the code changed after this run began" in text
    project.edit(file, "+ 30 * gamma", "+ 3 * gamma")
    project.run()
    assert differing(project.published(), small.published()) == []
