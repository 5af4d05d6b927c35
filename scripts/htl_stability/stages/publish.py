"""Copy a bundle's files to their fixed names, first withdrawing whatever this study outdates."""

import fcntl
from pathlib import Path

from htl_stability.cache.fingerprint import bytes_digest
from htl_stability.cache.job import Job
from htl_stability.cache.ledger import intact, read_ledger, write_ledger
from htl_stability.cache.storage import atomic, read_members


def run(job: Job) -> None:
    results, scratch = Path(job.settings["results"]), Path(job.cache, "publish")
    origins = {product: Path(bundle).stem for product, bundle in job.settings["products"].items()}
    product = job.settings["product"]
    files = read_members(job.settings["products"][product], "files/")
    with (scratch / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        ledger = read_ledger(results)
        for outdated in [p for p, entry in ledger.items() if entry["origin"] != origins.get(p)]:
            for name in intact(results, ledger.pop(outdated)):
                if str((results / name).resolve()) not in job.settings["in_use"]:
                    (results / name).unlink()
        # The ledger comes first, so that after a crash no file is there without its entry.
        digests = {name: bytes_digest(content) for name, content in files.items()}
        write_ledger(results, ledger | {product: {"origin": origins[product], "files": digests}})
        for name, content in files.items():
            with atomic(results / name, scratch) as file:
                file.write(content)
