"""The results folder as one run finds it: what is stale, what must stay, and its lock."""

import fcntl
import os
from pathlib import Path

from htl_stability.cache.ledger import (
    is_current,
    read_ledger,
    recorded,
    recovered,
    set_aside,
    write_ledger,
)
from htl_stability.errors import InputError
from htl_stability.plan.conjectures import witness_files
from htl_stability.plan.study import Study

RUN = "htl-stability.run"
"""The file in the cache that names the latest run."""


class Folder:
    def __init__(self, study: Study, config_files: list[Path]) -> None:
        self.path, self._study = Path(study.planner.results), study
        read = [Path(path) for job in study.planner.jobs.values() for path in job.files]
        self.in_use = sorted({str(path.resolve()) for path in {*read, *config_files}})
        """The files that the study reads."""
        self._found = read_ledger(self.path)
        self._ledger = dict(self._found)
        self.stale = {name for name in study.products if not self.is_current(name)}
        self._refuse_to_replace()

    def is_current(self, product: str) -> bool:
        key = self._study.products[product].job.key
        return is_current(self.path, self._ledger.get(product), key)

    def is_complete(self) -> bool:
        """Whether all of this study's results are there by now."""
        self._ledger = read_ledger(self.path)
        return all(map(self.is_current, self._study.products))

    def _unrecorded(self, names: list[str]) -> list[str]:
        known = recorded(self._ledger)
        there = (name for name in names if os.path.lexists(self.path / name))
        return [name for name in there if name not in known or (self.path / name).is_dir()]

    def _refuse_to_replace(self) -> None:
        names = [name for product in self._study.products.values() for name in product.files]
        witnesses = [f"witnesses/{path.name}" for path in self.path.glob("witnesses/*")]
        if self._unrecorded(names + witnesses) or (not self._ledger and self.path.exists()):
            self._ledger["recovered"] = recovered(self.path, self._ledger)
        if doubtful := {*self._unrecorded(witnesses), *filter(self._is_read, witnesses)}:
            names += sorted(doubtful & witness_files(self._study.config))
        problems = dict.fromkeys(self._unrecorded(names), "the workflow did not write it")
        problems |= {name: "this study reads it" for name in names if self._is_read(name)}
        if problems:
            lines = (f"  {self.path / name}: {reason}" for name, reason in problems.items())
            advice = "Nothing was changed. Move them, or give `results:` another folder."
            raise InputError("\n".join(["The run would replace these files:", *lines, advice]))

    def _is_read(self, name: str) -> bool:
        return str((self.path / name).resolve()) in self.in_use

    def take(self, run: str) -> None:
        """Take the lock, which ends with this process. `lockf` reaches across a cluster's nodes."""
        cache = self.path / ".cache"
        cache.mkdir(parents=True, exist_ok=True)
        self._lock = (cache / "lock").open("a")
        try:
            fcntl.lockf(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            message = f"Another run is already working in {self.path}/. Wait for it, or stop it."
            raise InputError(message) from None
        if read_ledger(self.path) != self._found:
            raise InputError(f"Another run has just changed {self.path}/. Run the command again.")
        (cache / RUN).write_text(run, encoding="utf-8")
        if self._ledger.get("recovered", {"files": {}})["files"]:
            write_ledger(self.path, self._ledger)

    def make_room(self, names: list[str]) -> None:
        """Snakemake deletes a job's outputs before it starts, so save any that were edited."""
        set_aside(self.path, names, [*self._ledger.values(), *read_ledger(self.path).values()])
