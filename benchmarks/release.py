"""The shipped studies beside those of release 0.2.0, which is installed in a scratch folder."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from htl_stability.cache.fingerprint import WORKFLOW

from workflow import BIN, clock, row

RELEASE = "0efb576"


def _seconds(snakemake: Path, checkout: Path, config: str, folder: Path) -> float:
    shutil.rmtree(folder, ignore_errors=True)
    files = ["--snakefile", checkout / "Snakefile", "--configfile", checkout / "config" / config]
    return clock(snakemake, *files, "--directory", folder, "--cores", 2)


def compare() -> None:
    print("\n| what | seconds | ratio | target |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        old, folder = Path(scratch, "release"), Path(scratch, "study")
        subprocess.check_call(["git", "clone", "--quiet", "--no-checkout", WORKFLOW, old])
        subprocess.check_call(["git", "checkout", "--quiet", RELEASE], cwd=old)
        subprocess.run(["make", "install"], cwd=old, check=True, capture_output=True)
        sides = [(BIN / "snakemake", WORKFLOW), (old / ".venv" / "bin" / "snakemake", old)]
        # The first of the quick runs also compiles each side's engine.
        for config, runs in (("quick.yaml", 4), ("config.yaml", 1)):
            times = [[_seconds(*side, config, folder) for side in sides] for _ in range(runs)]
            now, then = map(min, zip(*times, strict=True))
            row(f"{config}: now / release 0.2.0", now, then, "≤ 1")
