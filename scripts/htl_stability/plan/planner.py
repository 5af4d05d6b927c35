"""Name jobs by what they depend on."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from htl_stability import limits
from htl_stability.cache import fingerprint
from htl_stability.cache.job import ENVS, Job
from htl_stability.errors import InputError


class Planner:
    """Collects jobs by their output. Equal work asked for twice is one job."""

    def __init__(self, results: str, conda: bool) -> None:
        self.results, self.cache, self.conda = results, f"{results}/.cache", conda
        self.jobs: dict[str, Job] = {}
        self._environments: dict[str, str] = {}
        self._files: dict[str, str] = {}

    def file(self, path: str, key: str) -> dict[str, str]:
        """A user's file and the digest of its content; its date counts for nothing."""
        if path not in self._files:
            if not Path(path).is_file():
                raise InputError(f"{key}: there is no file {path} (looked from {Path.cwd()})")
            if Path(path).stat().st_size > limits.FILE_BYTES:
                raise InputError(
                    f"{key}: {path} is over the limit of {limits.FILE_BYTES / 1e9:.0f} GB"
                )
            self._files[path] = fingerprint.file_digest(path)
        return {path: self._files[path]}

    def describe(
        self,
        stage: str,
        label: str,
        settings: dict[str, Any],
        *,
        inputs: dict[str, list[Job]] | None = None,
        modules: Sequence[str] = (),
        files: dict[str, str] | None = None,
        identity: Any = None,
        **resources: Any,
    ) -> Job:
        """A job keyed by its code, environment, files, settings and inputs.

        `identity` stands for the last two where they hold something that cannot affect the result.
        """
        env, files = ENVS[stage], files or {}
        versions = fingerprint.versions(env, self.conda)
        if env not in self._environments:
            self._environments[env] = fingerprint.digest(
                self.conda, fingerprint.pins(env), versions
            )
        modules = [f"htl_stability.stages.{stage}", *modules]
        code = fingerprint.code_digest(*modules)
        needed = {name: [job.output for job in jobs] for name, jobs in (inputs or {}).items()}
        keys = {name: [job.key for job in jobs] for name, jobs in (inputs or {}).items()}
        what = [settings, keys] if identity is None else identity
        key = fingerprint.digest(code, self._environments[env], list(files.values()), what)
        checked = {} if self.conda else versions
        return Job(
            stage,
            key,
            self.cache,
            label,
            settings,
            needed,
            modules,
            code,
            checked,
            files,
            **resources,
        )

    def add(self, job: Job) -> Job:
        return self.jobs.setdefault(job.output, job)

    def job(self, stage: str, label: str, settings: dict[str, Any], **options: Any) -> Job:
        return self.add(self.describe(stage, label, settings, **options))

    def finished_blocks(self) -> dict[str, list[range]]:
        """The replicates on disk for each simulated cell."""
        found: dict[str, list[range]] = {}
        for path in Path(self.cache, "simulate").glob("*.zip"):
            if match := re.fullmatch(r"(\w+)-(\d+)-(\d+)", path.stem):
                found.setdefault(match[1], []).append(range(int(match[2]), int(match[3])))
        return found


def cover(replicates: int, finished: Sequence[range], boundaries: Iterator[int]) -> Iterator[range]:
    """Blocks that hold replicates 0 to `replicates`: finished ones, and new ones for the gaps."""
    position = boundary = 0
    while position < replicates:
        usable = [block for block in finished if position in block]
        if usable:
            block = max(usable, key=lambda b: (b.stop, b.start))
        else:
            while boundary <= position:
                boundary = next(boundaries)
            later = [block.start for block in finished if block.start > position]
            block = range(position, min(replicates, boundary, *later))
        yield block
        position = block.stop
