"""Compiled code is never stale, never changes a bit, and costs nothing where it is not used."""

import inspect
import os
import shutil
import subprocess
import sys

import numba
import pytest
from htl_stability.cache.fingerprint import PACKAGE, import_closure
from htl_stability.engine.loops import compiler, dual, gather, householder, losses, tridiagonal
from project import ENVS

SUMS = """
import numpy as np
from htl_stability.engine.loops.losses import sample_sums
ones, out = np.ones((1, 1, 3)), np.empty((2, 1, 1))
sample_sums(2 * ones, ones, ones[0], ones[0], ones[0], np.inf, out)
print(out[0, 0, 0], len(sample_sums.stats.cache_hits))
"""
TRIALS = """
import hashlib
from htl_stability import Population
from htl_stability import simulate
from refits import table
population, digest = Population(*table(900, 140)), hashlib.sha256()
for m in (9, 300):
    trials = simulate(population, m=m, lambdas=[0.01, 1], clips=[0.1, 9], replicates=3)
    digest.update(b"".join(values.tobytes() for values in vars(trials).values()))
print(digest.hexdigest())
"""


def start(script, **env):
    command, here = [sys.executable, "-c", script], PACKAGE.parents[1] / "tests"
    env = {name: str(value) for name, value in (os.environ | env).items()}
    return subprocess.Popen(command, cwd=here, env=env, stdout=subprocess.PIPE, text=True)


def printed(process):
    text, _ = process.communicate()
    assert process.returncode == 0
    return text.strip()


@pytest.fixture
def package(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(PACKAGE, tmp_path / PACKAGE.name, ignore=ignore)


def test_machine_code_is_reused_until_an_edit_in_either_file_outdates_it(package):
    def run():
        return printed(start(SUMS, PYTHONPATH=package.parent))

    assert [run(), run()] == ["12.0 0", "12.0 1"]
    for file, old, new, expected in [
        ("engine/loops/compiler.py", "total + term", "total - term", "-12.0 0"),
        ("engine/loops/losses.py", "error * error", "error * error * error", "-24.0 0"),
    ]:
        (package / file).write_text((package / file).read_text().replace(old, new))
        assert run() == expected


def test_a_compiled_loop_calls_no_formula_whose_edit_would_go_unnoticed():
    modules = dual, gather, householder, losses, tridiagonal
    compiling = {path.stem for path in PACKAGE.rglob("*.py") if "@compiled" in path.read_text()}
    assert compiling == {module.__name__.rpartition(".")[2] for module in modules}
    for module in modules:
        own = [getattr(value, "py_func", value) for value in vars(module).values()]
        own = [f for f in own if inspect.isfunction(f) and f.__module__ == module.__name__]
        compiled_here = [
            f for f in own if inspect.getsource(f).startswith(("@compiled", "@formula"))
        ]
        assert compiled_here
        for function in compiled_here:
            for value in inspect.getclosurevars(function).globals.values():
                if inspect.isfunction(value) or numba.extending.is_jitted(value):
                    assert value.__module__ in (module.__name__, compiler.__name__)


def test_it_runs_where_no_cache_can_be_written(package):
    (package / "engine/loops/__pycache__").touch()
    nowhere = package / "engine/loops/__pycache__/folder"
    process = start(SUMS, PYTHONPATH=package.parent, HOME=nowhere, XDG_CACHE_HOME=nowhere)
    assert printed(process) == "12.0 0"


def test_jobs_that_compile_at_once_and_jobs_that_load_give_the_same_bits(tmp_path):
    together = [start(TRIALS, NUMBA_CACHE_DIR=tmp_path) for _ in range(2)]
    digests = [*map(printed, together), printed(start(TRIALS, NUMBA_CACHE_DIR=tmp_path))]
    assert list(tmp_path.rglob("*.nbc"))
    assert len(set(digests)) == 1


def test_only_the_stages_that_train_load_the_compiler_and_fit_does_not():
    def compiles(module):
        return compiler.__name__ in import_closure([f"htl_stability.{module}"])

    stages = {stage for stage in ENVS if compiles(f"stages.{stage}")}
    assert stages == {"simulate", "refine", "calibrate", "sphere"}
    assert not compiles("learning.model")
