"""Files that appear whole or not at all. Every job's output is one zip archive, a bundle."""

import json
import os
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from htl_stability.errors import InputError

Members = Iterable[tuple[str, bytes]]


@contextmanager
def atomic(path: Path, scratch: Path | None = None) -> Iterator[BinaryIO]:
    """Write under a private name, then rename: a job that outlives its run harms no other."""
    temporary = (scratch or path.parent) / f"{path.name}.{os.urandom(8).hex()}.tmp"
    for folder in (path.parent, temporary.parent):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        with temporary.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_bundle(path: Path, members: Members, before_naming: Callable[[], None]) -> None:
    with atomic(path) as file, zipfile.ZipFile(file, "w") as bundle:
        for name, content in members:
            bundle.writestr(zipfile.ZipInfo(name), content)
        before_naming()


@contextmanager
def _opened(path: str | Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as bundle:
            yield bundle
    except zipfile.BadZipFile:
        Path(path).unlink(missing_ok=True)
        raise InputError(f"{path} was damaged, and is deleted. Run the command again.") from None


def read_members(path: str | Path, prefix: str = "") -> dict[str, bytes]:
    """The members whose names start with the prefix, by the rest of their names."""
    with _opened(path) as bundle:
        names = [name for name in bundle.namelist() if name.startswith(prefix)]
        return {name.removeprefix(prefix): bundle.read(name) for name in names}


def json_member(name: str, value: Any) -> tuple[str, bytes]:
    return f"{name}.json", json.dumps(value, indent=1, ensure_ascii=False).encode()


def read_json(path: str | Path, name: str) -> Any:
    with _opened(path) as bundle:
        return json.loads(bundle.read(f"{name}.json"))
