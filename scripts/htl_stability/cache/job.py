"""A job: named by a digest of all that its result depends on, so an existing result is right."""

import json
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from htl_stability.cache import fingerprint
from htl_stability.errors import InputError


class Bundle(str):
    """The path of a job's output. In another job's params, it makes that job an input."""

    stage: str
    key: str


@dataclass
class Job:
    """Saved as JSON for the launcher. A stage reads its params, and never the config."""

    stage: str
    name: str
    """What it is, in a few words that start its files' names."""
    key: str
    """The digest, and for a block of replicates their range."""
    cache: str
    label: str
    params: dict[str, Any]
    """The fields of the stage's `Params`."""
    inputs: dict[str, list[str]]
    """The bundles that it reads, by the stage that makes them."""
    modules: list[str]
    code: str
    versions: dict[str, str]
    """The installed packages that were assumed; empty under conda, which guarantees its pins."""
    files: dict[str, str]
    """The user's files that it reads, with their digests."""
    threads: int = 1
    megabytes: float = 400
    seconds: float = 1
    likely_seconds: float | None = None
    """For a job that stops at a precision, whose `seconds` are the most that it can take."""

    @property
    def output(self) -> Bundle:
        bundle = Bundle(f"{self.cache}/{self.stage}/{self.name}-{self.key}.zip")
        bundle.stage, bundle.key = self.stage, self.key
        return bundle

    @property
    def description(self) -> Path:
        return Path(self.cache, "jobs", f"{self.name}-{self.key}.json")

    @classmethod
    def load(cls, path: str | Path) -> "Job":
        return cls(**json.loads(Path(path).read_bytes()))

    def dumps(self) -> bytes:
        return json.dumps(vars(self), indent=1).encode()

    def verify(self) -> None:
        """Refuse to put this job's name on a result made from anything else."""
        changed = [p for p, seen in self.files.items() if fingerprint.file_digest(p) != seen]
        changed += [p for p, seen in self.versions.items() if fingerprint.installed(p) != seen]
        if fingerprint.code_digest(*self.modules) != self.code:
            changed.append("the code")
        if changed:
            raise InputError(f"{', '.join(changed)} changed after this run began. Run it again.")


def restored(kind: Any, value: Any) -> Any:
    """A dataclass from its JSON, with the dataclasses in its fields and lists."""
    if get_origin(kind) is list:
        return [restored(get_args(kind)[0], item) for item in value]
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{f.name: restored(hints[f.name], value[f.name]) for f in fields(kind)})
    return value
