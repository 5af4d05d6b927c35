"""Digests of what a job's result depends on besides its settings: code, packages and files."""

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

PACKAGE = Path(__file__).resolve().parents[1]
WORKFLOW = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
"""The folder of the Snakefile: inside an installed package, or else the checkout."""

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


def _source(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py")


@cache
def _read(module: str) -> tuple[str, frozenset[str]]:
    """A module's digest, and the package's modules that it imports."""
    text = _source(module).read_text(encoding="utf-8")
    candidates = set()
    for origin, listed in _IMPORT.findall(text):
        names = re.findall(r"[\w.]+", listed)
        if origin.startswith("."):
            origin = resolve_name(origin, module.rpartition(".")[0])
        if origin == PACKAGE.name:  # a name that is no module comes through __init__
            names = [n if _source(f"{origin}.{n}").is_file() else "__init__" for n in names]
        candidates |= {origin, *(f"{origin}.{name}".lstrip(".") for name in names)}
    ours = (m for m in candidates if m.startswith(f"{PACKAGE.name}.") and _source(m).is_file())
    return digest(text), frozenset(ours)


def import_closure(modules: Iterable[str]) -> set[str]:
    found, waiting = set(), set(modules)
    while waiting:
        found.add(module := waiting.pop())
        waiting |= _read(module)[1] - found
    return found


@cache
def code_digest(*modules: str) -> str:
    """The digest of the modules and of all that they import from the package."""
    return digest({module: _read(module)[0] for module in import_closure(modules)})


def env_file(env: str) -> Path:
    """The pinned closure on linux-64, and the direct pins it was solved from elsewhere."""
    pinned = (sys.platform, platform.machine()) == ("linux", "x86_64")
    return WORKFLOW / "envs" / ("" if pinned else "direct") / f"{env}.yaml"


@cache
def pins(env: str) -> dict[str, str]:
    """The `version=build` of each package in an environment file."""
    return dict(re.findall(r"^\s*- *([\w.-]+) *=*(.*)$", env_file(env).read_text(), re.MULTILINE))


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
