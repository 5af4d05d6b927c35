"""Copy a bundle's files to their fixed names, first withdrawing whatever this study outdates."""

import fcntl
from pathlib import Path

from htl_stability.cache.fingerprint import bytes_digest
from htl_stability.cache.ledger import intact, read_ledger, set_aside, write_ledger
from htl_stability.cache.storage import atomic, read_members
from htl_stability.errors import InputError, nearest
from htl_stability.plan.params.publish import Params


def run(p: Params, threads: int) -> None:
    results, files = Path(p.results), read_members(p.bundle, "files/")
    scratch = results / ".cache" / "publish"
    if p.wanted and p.wanted not in files:
        raise InputError(f"this study has no {p.wanted}{nearest(p.wanted, files)}")
    with (scratch / "lock").open("a") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        ledger = read_ledger(results)
        set_aside(results, files, ledger.values())
        for outdated in [n for n, entry in ledger.items() if entry["origin"] != p.origins.get(n)]:
            for name in intact(results, ledger.pop(outdated)):
                if str((results / name).resolve()) not in p.in_use:
                    (results / name).unlink()
        # The ledger comes first, so that after a crash no file is there without its entry.
        digests = {name: bytes_digest(content) for name, content in files.items()}
        ledger[p.product] = {"origin": p.origins[p.product], "files": digests}
        write_ledger(results, ledger)
        for name, content in files.items():
            with atomic(results / name, scratch) as file:
                file.write(content)
