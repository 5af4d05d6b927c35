"""Delete the cached work that the config does not use, and no file of the user's."""

import re
from pathlib import Path

from htl_stability.cache.job import ENVS, Job

DIGESTED = re.compile(r"([0-9a-f]{20}(?:-\d+-\d+)?|figure-.+)\.(?:zip|json|log)")
TEMPORARY = re.compile(r".+\.[0-9a-f]{16}\.tmp")


def run(job: Job) -> None:
    kept, sizes = set(job.settings["kept"]), []
    for stage in ENVS:
        for path in Path(job.cache, stage).glob("*"):
            ours = DIGESTED.fullmatch(path.name)
            if TEMPORARY.fullmatch(path.name) or (ours and f"{stage}/{ours[1]}" not in kept):
                sizes.append(path.stat().st_size)
                path.unlink()
    print(f"Pruned {len(sizes):,} files, {sum(sizes) / 1e6:,.1f} MB.")
