"""A job: named by a digest of all that its result depends on, so an existing result is right."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from htl_stability.cache import fingerprint
from htl_stability.errors import InputError

ENVS = {
    "populate": "data",
    "simulate": "numerics",
    "construct": "numerics",
    "search": "numerics",
    "measure": "tables",
    "evaluate": "tables",
    "tabulate": "tables",
    "judge": "tables",
    "draw": "figures",
    "compose": "report",
    "publish": "files",
    "prune": "files",
}
"""Each stage, which is a module of `stages` and a rule, and its environment in envs/."""


@dataclass
class Job:
    """Saved as KEY.json beside its output KEY.zip. A stage reads this, and never the config."""

    stage: str
    key: str
    cache: str
    label: str
    settings: dict[str, Any]
    inputs: dict[str, list[str]]
    modules: list[str]
    code: str
    versions: dict[str, str]
    """The installed packages that were assumed; empty under conda, which guarantees its pins."""
    files: dict[str, str] = field(default_factory=dict)
    """The user's files that it reads, with their digests."""
    threads: int = 1
    megabytes: float = 400
    seconds: float = 1

    @property
    def output(self) -> str:
        return f"{self.cache}/{self.stage}/{self.key}.zip"

    @property
    def description(self) -> Path:
        return Path(self.output).with_suffix(".json")

    @classmethod
    def load(cls, path: str | Path) -> "Job":
        return cls(**json.loads(Path(path).read_text()))

    def dumps(self) -> bytes:
        return json.dumps(vars(self), indent=1, sort_keys=True).encode()

    def input(self, name: str) -> str:
        return self.inputs[name][0]

    def verify(self) -> None:
        """Refuse to put this job's name on a result made from anything else."""
        changed = [p for p, seen in self.files.items() if fingerprint.file_digest(p) != seen]
        changed += [p for p, seen in self.versions.items() if fingerprint.installed(p) != seen]
        if fingerprint.code_digest(*self.modules) != self.code:
            changed.append("the code")
        if changed:
            raise InputError(f"{', '.join(changed)} changed after this run began. Run it again.")
