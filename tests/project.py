"""A private copy of the workflow, run by real Snakemake."""

import copy
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
ENVS = {
    path.stem: params.env
    for path in sorted(ROOT.glob("scripts/htl_stability/plan/params/[!_]*.py"))
    if (params := getattr(import_module(f"htl_stability.plan.params.{path.stem}"), "Params", None))
}
"""Each stage and its environment."""
SMALL = {
    "replicates": 60,
    "transfer_replicates": 30,
    "style": {"dpi": 50},
    "experiments": {
        "made": {
            "population": {"kind": "linear", "points": 100, "dimension": 3},
            "m": [10],
            "lambda": [0.001, 0.1],
        },
        "own": {
            "population": {"kind": "table", "path": "data.csv", "target": "price", "source": "old"},
            "m": [8],
            "lambda": [0.01, 1],
        },
    },
    "figures": {"first": {"kind": "against_lambda", "experiments": ["made"]}},
}


def houses(rows=80, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"age": rng.uniform(0, 60, rows), "area": rng.uniform(30, 200, rows)})
    table["town"] = rng.choice(["north", "south", "west"], rows)
    table["old"] = 50 + 2 * table["area"]
    table["price"] = table["old"] - table["age"] + rng.normal(0, 10, rows)
    return table.round(2)


def require(present, what):
    """Skip where a program is missing, except in CI, where that is a failure."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


@dataclass
class Outcome:
    code: int
    text: str

    @property
    def rules(self):
        """How many jobs of each rule finished, apart from those that copy results out."""
        finished = re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", self.text)
        return Counter(rule for rule in finished if not rule.startswith(("publish", "all")))

    @property
    def simulations(self):
        return sorted(re.findall(r"Job \d+: (.*replicates \d+ to \d+)", self.text))


class Project:
    def __init__(self, folder, config=None):
        self.folder, self.results = folder, folder / "results"
        self.config, self.env = copy.deepcopy(config or SMALL), dict(os.environ)

    @classmethod
    def create(cls, folder, config=None):
        for name in ("config", "envs", "profiles", "scripts", "workflow"):
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.pyc"))
        shutil.copy(ROOT / "Snakefile", folder)
        houses().to_csv(folder / "data.csv", index=False)
        return cls(folder, config).save()

    def copy(self, folder, without=()):
        shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns(*without))
        other = Project(folder, self.config)
        other.env = dict(self.env)
        return other

    def save(self):
        (self.folder / "study.yaml").write_text(yaml.safe_dump(self.config))
        return self

    def edit(self, file, old, new):
        text = (self.folder / file).read_text()
        assert old in text
        (self.folder / file).write_text(text.replace(old, new))

    def start(self, *arguments, config="study.yaml", cores=2, quiet=False, **options):
        command = [BIN / "snakemake", *arguments, "--configfile", config]
        command += [] if quiet else ["--printshellcmds"]
        command += ["--cores", str(cores)] if cores else []
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True} | options
        return subprocess.Popen(command, cwd=self.folder, env=self.env, **options)

    def attempt(self, *arguments, **options):
        process = self.start(*arguments, **options)
        text, _ = process.communicate()
        return Outcome(process.returncode, text)

    def run(self, *arguments, **options):
        outcome = self.attempt(*arguments, **options)
        assert outcome.code == 0, outcome.text[-6000:]
        return outcome

    def table(self, name):
        return pd.read_csv(self.results / "tables" / f"{name}.csv", float_precision="round_trip")

    def published(self):
        """The bytes of every result outside the cache."""
        files = [*self.results.glob("[!.]*"), *self.results.glob("[!.]*/*")]
        return {str(f.relative_to(self.results)): f.read_bytes() for f in files if f.is_file()}


def differing(first, second):
    return sorted(name for name in {*first, *second} if first.get(name) != second.get(name))
