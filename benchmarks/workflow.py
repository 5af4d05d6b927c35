"""What the workflow adds to the engine, and how each stage grows, through the real commands."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from htl_stability import Population
from htl_stability.cache.fingerprint import PACKAGE, WORKFLOW
from htl_stability.cache.job import Job
from htl_stability.estimates.ladder import fixed, pieces
from htl_stability.estimates.strata import Strata
from htl_stability.populations.synthetic.linear import Linear
from threadpoolctl import threadpool_limits

BIN = Path(sys.executable).parent
COMMANDS: dict[str, list[Any]] = {
    "snakemake": [BIN / "snakemake", "--snakefile", WORKFLOW / "Snakefile"],
    "htl-stability": [BIN / "htl-stability"],
}
LAMBDAS = np.geomspace(1e-4, 1, 12).tolist()


def clock(*command: Any, best_of: int = 1) -> float:
    times = []
    for _ in range(best_of):
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


@contextmanager
def scratch(config: dict[str, Any]) -> Iterator[None]:
    """Work in an empty folder that holds the config as study.yaml."""
    home = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("study.yaml").write_text(yaml.safe_dump(config))
        try:
            yield
        finally:
            os.chdir(home)


def run(command: str, cores: int = 2, best_of: int = 1) -> float:
    return clock(
        *COMMANDS[command], "--configfile", "study.yaml", "--cores", cores, best_of=best_of
    )


def row(what: str, top: float, bottom: float, target: str) -> None:
    print(f"| {what} | {top:.3g} / {bottom:.3g} | {top / bottom:.2f} | {target} |", flush=True)


def heavy_study(points: int, dimension: int, sizes: list[int], replicates: int) -> None:
    """A study with a few minutes of simulation, against the engine on the same replicates."""
    settings: dict[str, Any] = {"points": points, "dimension": dimension, "spectrum": 1}
    settings |= {"noise": 0.5, "source_error": 0.5, "seed": 0}
    experiment = {"population": {"kind": "linear"} | settings, "m": sizes, "lambda": LAMBDAS}
    data, start = Linear(**settings).build(), time.perf_counter()
    with threadpool_limits(1):
        population = Population(data.x, data.y, data.source)
        clips = np.array([population.residual_bound, np.inf])
        for m in sizes:
            strata = Strata(population, m, np.array(LAMBDAS), clips, 0)
            for piece in pieces(fixed(replicates)):
                strata(piece)
    bare, seconds = time.perf_counter() - start, []
    for cores, command in enumerate(COMMANDS, 1):
        with scratch({"replicates": replicates, "experiments": {"heavy": experiment}}):
            seconds.append(run(command, cores))
    row(f"d = {dimension}: one core / the bare engine", seconds[0], bare, "≤ 1.25")
    row(f"d = {dimension}: one core / two cores", seconds[0], seconds[1], "≥ 1.7")


def default_study() -> None:
    config = yaml.safe_load((WORKFLOW / "config" / "config.yaml").read_text())
    with scratch(config):
        clean = run("snakemake")
        Path("empty.smk").touch()
        empty = clock(BIN / "snakemake", "--snakefile", "empty.smk", "--cores", 2, best_of=5)
        paper = ["--configfile", WORKFLOW / "config" / "paper.yaml", "--cores", 2, "--dry-run"]
        for name, command in COMMANDS.items():
            row(f"`{name}`: nothing to do / empty Snakefile", run(name, best_of=5), empty, "≤ 2")
            dry = clock(*command, *paper, best_of=3)
            row(f"`{name}`: dry run of paper.yaml / empty Snakefile", dry, empty, "≤ 5")
        config["figures"]["02_against_lambda"]["style"] = {"font_size": 9}
        Path("study.yaml").write_text(yaml.safe_dump(config))
        row("restyling one figure / clean default study", run("snakemake"), clean, "≤ 0.1")


def _stages(rows: int, replicates: int, sizes: int, evaluations: int) -> dict[str, float]:
    """Each stage's seconds, from running its jobs again one at a time, and simulation's peak MB."""
    population = {"kind": "table", "path": "data.csv", "target": "y"}
    experiment = {"population": population, "m": list(range(40, 40 + sizes)), "lambda": LAMBDAS}
    config = {"replicates": replicates, "search": {"m": [3], "evaluations": evaluations}}
    costs: dict[str, float] = {"peak memory": 0}
    with scratch(config | {"experiments": {"own": experiment}}):
        values = np.random.default_rng(0).standard_normal((rows, 21))
        pd.DataFrame(values, columns=["y", *(f"x{n}" for n in range(20))]).to_csv(
            "data.csv", index=False
        )
        run("htl-stability")
        for bundle in Path("results/.cache").glob("*/*.zip"):
            job = Job.load(f"results/.cache/jobs/{bundle.stem}.json")
            start = time.perf_counter()
            command = [sys.executable, "-P", PACKAGE / "stages" / "launch.py", job.description, "1"]
            process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
            peak = _peak_megabytes(process)
            costs[job.stage] = costs.get(job.stage, 0) + time.perf_counter() - start
            if job.stage == "simulate":
                costs["peak memory"] = max(costs["peak memory"], peak)
    return costs


def _peak_megabytes(process: subprocess.Popen[bytes]) -> float:
    """Linux's high-water mark. What `wait` reports would start from this process's own."""
    peak = 0.0
    while process.poll() is None:
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        peak = next((int(line.split()[1]) / 1024 for line in lines if "VmHWM" in line), peak)
        time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak


def growth() -> None:
    base = {"rows": 5000, "replicates": 10000, "sizes": 2, "evaluations": 300}
    small = _stages(**base)
    for axis in base:
        large = _stages(**base | {axis: 10 * base[axis]})
        stage = max((s for s in small if s != "peak memory"), key=lambda s: large[s] / small[s])
        row(f"ten times the {axis}: worst stage, {stage}", large[stage], small[stage], "≤ 12")
        if axis == "replicates":
            row(
                "ten times the replicates: a simulation's peak MB",
                large["peak memory"],
                small["peak memory"],
                "1",
            )


def compare() -> None:
    print("\n| what | seconds | ratio | target |\n|---|---|---|---|")
    heavy_study(4000, 50, [200, 1000, 3000], 48000)
    heavy_study(3000, 300, [150, 1500], 6400)
    default_study()
    growth()
