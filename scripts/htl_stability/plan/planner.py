"""Name jobs by what they depend on."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from htl_stability import limits
from htl_stability.cache import fingerprint
from htl_stability.cache.job import Bundle, Job
from htl_stability.errors import InputError


def _plain(value: Any, bundles: list[Bundle], *, for_digest: bool) -> Any:
    """Params as JSON values, with the bundles that they mention added to `bundles`."""
    if isinstance(value, Bundle):
        bundles.append(value)
        return value.key if for_digest else value
    if hasattr(value, "__dataclass_fields__"):
        names = (f.name for f in fields(value) if f.compare or not for_digest)
        value = {name: getattr(value, name) for name in names}
    if isinstance(value, dict):
        return {k: _plain(v, bundles, for_digest=for_digest) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, bundles, for_digest=for_digest) for item in value]
    return value


class Planner:
    """Collects jobs by their key. Equal work asked for twice is one job."""

    def __init__(self, results: str, conda: bool) -> None:
        self.results, self.cache, self.conda = results, str(Path(results, ".cache")), conda
        self.jobs: dict[str, Job] = {}
        self.environments: dict[str, str] = {}
        """The digest of each environment that a job runs in."""
        self._files: dict[str, str] = {}
        self._whole: dict[str, dict[str, str]] = {}

    def file(self, path: str, key: str) -> dict[str, str]:
        """A user's file and the digest of its content; its date counts for nothing."""
        if path not in self._files:
            if not Path(path).is_file():
                raise InputError(f"{key}: there is no file {path} (looked from {Path.cwd()})")
            if Path(path).stat().st_size > limits.FILE_BYTES:
                raise InputError(f"{key}: {path} is over the limit of {limits.FILE_BYTES:,} bytes")
            self._files[path] = fingerprint.file_digest(path)
        return {path: self._files[path]}

    def describe(
        self,
        params: Any,
        name: str,
        label: str,
        *,
        modules: Sequence[str] = (),
        files: dict[str, str] | None = None,
        **resources: Any,
    ) -> Job:
        """The job that runs a stage on its `Params`, without adding it to the study.

        Its key is a digest of the params, the stage's code and environment, and the content of
        the user's `files`. `modules` are any that the stage imports by name when it runs.
        """
        stage, files = params.__module__.rpartition(".")[2], files or {}
        versions = fingerprint.versions(params.env, self.conda)
        if params.env not in self.environments:
            pins = fingerprint.pins(params.env)
            self.environments[params.env] = fingerprint.digest(self.conda, pins, versions)
        modules = [f"htl_stability.stages.{stage}", *modules]
        code, meaning = fingerprint.code_digest(*modules), _plain(params, [], for_digest=True)
        key = fingerprint.digest(code, self.environments[params.env], [*files.values()], meaning)
        bundles: list[Bundle] = []
        values = _plain(params, bundles, for_digest=False)
        inputs: dict[str, list[str]] = {}
        for bundle in dict.fromkeys(bundles):
            inputs.setdefault(bundle.stage, []).append(bundle)
        checked = {} if self.conda else versions
        given = stage, name, key, self.cache, label, values, inputs, modules, code, checked, files
        return Job(*given, **resources)

    def add(self, job: Job) -> Job:
        """Finished work keeps the name that it has, so renaming an experiment reruns nothing."""
        if job.key not in self.jobs:
            found = self._finished(job.key.partition("-")[0])
            self.jobs[job.key] = replace(job, name=found.get(job.key, job.name))
            if len(self.jobs) > limits.JOBS:
                raise InputError(f"The study needs over {limits.JOBS:,} jobs: make it smaller.")
        return self.jobs[job.key]

    def job(self, params: Any, name: str, label: str, **options: Any) -> Job:
        return self.add(self.describe(params, name, label, **options))

    def block(self, whole: Job, replicates: range, seconds: float) -> Job:
        """The job that computes a range of the replicates that `whole` describes."""
        first, last = replicates.start, replicates.stop
        key, params = f"{whole.key}-{first}-{last}", whole.params | {"first": first, "last": last}
        label = f"{whole.label}, replicates {first + 1} to {last}"
        return self.add(replace(whole, key=key, label=label, params=params, seconds=seconds))

    def finished_blocks(self, whole: Job) -> list[range]:
        return [range(*map(int, key.split("-")[1:])) for key in self._finished(whole.key)]

    def _finished(self, digest: str) -> dict[str, str]:
        """The keys and names of a digest's bundles. One that was cut short is deleted."""
        if digest not in self._whole:
            self._whole[digest] = {}
            for path, key, name in self._on_disk.get(digest, []):
                if zipfile.is_zipfile(path):
                    self._whole[digest][key] = name
                else:
                    path.unlink()
        return self._whole[digest]

    def holding(self, cell: str) -> list[str]:
        """The finished bundles that hold replicates of a cell."""
        return self._holders.get(cell, [])

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for stage in ("simulate", "refine"):
            for path in sorted(Path(self.cache, stage).glob("*.zip")):
                with suppress(BadZipFile, OSError), ZipFile(path) as bundle:
                    for cell in {name.partition("/")[0] for name in bundle.namelist()}:
                        found.setdefault(cell, []).append(str(path))
        return found

    @cached_property
    def _on_disk(self) -> dict[str, list[tuple[Path, str, str]]]:
        found: dict[str, list[tuple[Path, str, str]]] = {}
        for path in sorted(Path(self.cache).glob("*/*.zip")):
            if match := re.fullmatch(r"(.+)-(([0-9a-f]{20})(?:-\d+-\d+)?)", path.stem):
                found.setdefault(match[3], []).append((path, match[2], match[1]))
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
