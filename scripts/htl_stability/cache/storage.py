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
    """Write under a private name, then rename: a job that outlives its run harms no other.

    That name is in `scratch`, unless a link has put it on a file system that no rename can leave.
    """
    scratch = scratch or path.parent
    for folder in (path.parent, scratch):
        folder.mkdir(parents=True, exist_ok=True)
    folder = scratch if scratch.stat().st_dev == path.parent.stat().st_dev else path.parent
    temporary = folder / f"{path.name}.{os.urandom(8).hex()}.tmp"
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
def reading(path: str | Path) -> Iterator[None]:
    """Delete a bundle that proves damaged, so that the next run makes it again."""
    try:
        yield
    except zipfile.BadZipFile:
        Path(path).unlink(missing_ok=True)
        raise InputError(f"{path} was damaged, and is deleted. Run the command again.") from None


def read_members(path: str | Path, prefix: str = "") -> dict[str, bytes]:
    """The members whose names start with the prefix, by the rest of their names."""
    with reading(path), zipfile.ZipFile(path) as bundle:
        names = [name for name in bundle.namelist() if name.startswith(prefix)]
        return {name.removeprefix(prefix): bundle.read(name) for name in names}


def json_member(name: str, value: Any) -> tuple[str, bytes]:
    return f"{name}.json", json.dumps(value, indent=1, ensure_ascii=False).encode()


def read_json(path: str | Path, name: str) -> Any:
    with reading(path), zipfile.ZipFile(path) as bundle:
        return json.loads(bundle.read(f"{name}.json"))
