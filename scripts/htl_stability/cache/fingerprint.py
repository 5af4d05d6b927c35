"""Digests of what a job's result depends on besides its params: code, packages and files."""

import hashlib
import json
import platform
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from htl_stability import HOMES

PACKAGE = Path(__file__).resolve().parents[1]
WORKFLOW = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
"""The folder of the Snakefile: inside an installed package, or else the checkout."""
_PINNED = (sys.platform, platform.machine()) == ("linux", "x86_64")
ENVS = WORKFLOW / "envs" / ("" if _PINNED else "direct")
"""The pinned closures on linux-64, and elsewhere the direct pins that they were solved from."""
LAUNCHER = "htl_stability.stages.launch"

_IMPORT = re.compile(r"^ *(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)
"""Parsing every module would slow a run with nothing to do. A test holds this to `ast`."""


def digest(*parts: Any) -> str:
    """Twenty hexadecimal digits for any JSON values."""
    return bytes_digest(json.dumps(parts, sort_keys=True).encode())


def bytes_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def file_digest(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]


def source_file(module: str) -> Path:
    """A module's file, which for a package is its `__init__.py`."""
    path = PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == PACKAGE.name and source_file(module).is_file()


@cache
def _read(module: str) -> tuple[str, frozenset[str]]:
    """A module's digest, and the package's modules that importing it runs."""
    file = source_file(module)
    text, parent = file.read_text(encoding="utf-8"), module.rpartition(".")[0]
    candidates = {parent}
    # The root imports a public name only once it is asked for, and so do we, below.
    for origin, listed in _IMPORT.findall(text) if parent else ():
        names = re.findall(r"[\w.]+", listed)
        if origin.startswith("."):
            origin = resolve_name(origin, module if file.name == "__init__.py" else parent)
        if origin == PACKAGE.name:
            names = [HOMES.get(name, name) for name in names]
        candidates |= {origin, *(f"{origin}.{name}".lstrip(".") for name in names)}
    return digest(text), frozenset(filter(_is_ours, candidates))


def import_closure(modules: Iterable[str]) -> set[str]:
    found, waiting = set(), set(modules)
    while waiting:
        found.add(module := waiting.pop())
        waiting |= _read(module)[1] - found
    return found


@cache
def code_digest(*modules: str) -> str:
    """The digest of the modules, of the launcher, and of all that they import from the package."""
    return digest({module: _read(module)[0] for module in import_closure([LAUNCHER, *modules])})


def forget_code() -> None:
    """Have the next digest read the files again."""
    _read.cache_clear()
    code_digest.cache_clear()


@cache
def pins(env: str) -> dict[str, str]:
    """The `version=build` of each package in an environment file."""
    text = (ENVS / f"{env}.yaml").read_text(encoding="utf-8")
    return dict(re.findall(r"^\s*- *([\w.-]+) *=*(.*)$", text, re.MULTILINE))


@cache
def installed(package: str) -> str | None:
    """The version in this interpreter of the Python package that conda calls `package`."""
    if package == "python":
        return platform.python_version()
    try:
        return metadata.version(package.removesuffix("-base").removesuffix("-core"))
    except metadata.PackageNotFoundError:
        return None


@cache
def versions(env: str, conda: bool) -> dict[str, str]:
    """The Python packages that an environment's jobs run with."""
    ours = {n: pin for n, pin in pins(env).items() if re.search("=.*py|^[^=]*$", pin)}
    found = {n: pin.partition("=")[0] if conda else installed(n) for n, pin in ours.items()}
    return {name: version for name, version in found.items() if version}
