"""Delete the cached work that the config does not use, and no file of the user's."""

import re
from pathlib import Path

from htl_stability.plan.params.prune import Params

OURS = re.compile(r"(?:.+-)?([0-9a-f]{20}(?:-\d+-\d+)?)\.(?:zip|json|log|tsv)")
TEMPORARY = re.compile(r".+\.[0-9a-f]{16}\.tmp")


def run(p: Params, threads: int) -> None:
    kept, sizes = set(p.kept), []
    stages = {file.stem for file in Path(__file__).parent.glob("*.py")}
    for path in (path for name in (*stages, "jobs") for path in Path(p.cache, name).glob("*")):
        ours = OURS.fullmatch(path.name)
        if TEMPORARY.fullmatch(path.name) or (ours and ours[1] not in kept):
            sizes.append(path.stat().st_size)
            path.unlink()
    print(f"Pruned {len(sizes):,} files, {sum(sizes) / 1e6:,.1f} MB.")
