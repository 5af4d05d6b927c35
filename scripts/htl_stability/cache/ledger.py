"""The record of which files under fixed names the workflow wrote, and from which job's bundle."""

import json
from pathlib import Path
from typing import TypedDict

from htl_stability.cache.fingerprint import file_digest
from htl_stability.cache.storage import atomic


class Entry(TypedDict):
    origin: str
    files: dict[str, str]


def read_ledger(results: Path) -> dict[str, Entry]:
    path = results / ".published.json"
    return json.loads(path.read_text()) if path.exists() else {}


def write_ledger(results: Path, ledger: dict[str, Entry]) -> None:
    with atomic(results / ".published.json", results / ".cache" / "publish") as file:
        file.write(json.dumps(ledger, indent=1, sort_keys=True).encode())


def intact(results: Path, entry: Entry) -> list[str]:
    """The entry's files that still hold what the workflow wrote."""
    return [
        name
        for name, digest in entry["files"].items()
        if (results / name).is_file() and file_digest(results / name) == digest
    ]


def is_current(results: Path, entry: Entry | None, origin: str) -> bool:
    if entry is None or entry["origin"] != origin:
        return False
    return len(intact(results, entry)) == len(entry["files"])
