"""The record of which files under fixed names the workflow wrote, and from which job's bundle."""

import contextlib
import json
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict

from htl_stability.cache.fingerprint import bytes_digest, file_digest
from htl_stability.cache.storage import atomic


class Entry(TypedDict):
    origin: str
    files: dict[str, str]


Ledger = dict[str, Entry]


def read_ledger(results: Path) -> Ledger:
    """Empty if it is missing or damaged: `recovered` then finds what the workflow wrote."""
    try:
        entries = json.loads((results / ".published.json").read_bytes()).items()
        return {name: Entry(origin=e["origin"], files=dict(e["files"])) for name, e in entries}
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError, KeyError, AttributeError):
        return {}


def write_ledger(results: Path, ledger: Ledger) -> None:
    with atomic(results / ".published.json", results / ".cache" / "publish") as file:
        file.write(json.dumps(ledger, indent=1, sort_keys=True).encode())


def _digest(path: Path) -> str | None:
    with contextlib.suppress(FileNotFoundError):  # a job may be withdrawing it
        return file_digest(path) if path.is_file() else None
    return None


def intact(results: Path, entry: Entry) -> list[str]:
    """The entry's files that still hold what the workflow wrote."""
    return [name for name, digest in entry["files"].items() if _digest(results / name) == digest]


def is_current(results: Path, entry: Entry | None, origin: str) -> bool:
    if entry is None or entry["origin"] != origin:
        return False
    return len(intact(results, entry)) == len(entry["files"])


def recorded(ledger: Ledger) -> set[str]:
    return {name for entry in ledger.values() for name in entry["files"]}


def recovered(results: Path, ledger: Ledger) -> Entry:
    """The unrecorded copies of cached bundles' files, as an entry that any study outdates."""
    files = dict(ledger["recovered"]["files"]) if "recovered" in ledger else {}
    known = recorded(ledger)
    for path in results.glob(".cache/*/*.zip"):
        with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as bundle:
            for member in (name for name in bundle.namelist() if name.startswith("files/")):
                name = member.removeprefix("files/")
                found = None if name in known else _digest(results / name)
                if found and found == bytes_digest(bundle.read(member)):
                    files[name] = found
    return Entry(origin="", files=files)


def set_aside(results: Path, names: Iterable[str], entries: Iterable[Entry]) -> None:
    """Move to edited/ any of these files that no entry accounts for, as it is to be replaced."""
    written = {pair for entry in entries for pair in entry["files"].items()}
    for name in names:
        if (digest := _digest(results / name)) and (name, digest) not in written:
            kept = results / "edited" / digest[:8] / name
            kept.parent.mkdir(parents=True, exist_ok=True)
            (results / name).replace(kept)
            print(f"{results / name} was edited. Your version is now {kept}", flush=True)
