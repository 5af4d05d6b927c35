"""What the Snakefile talks to: one run, as its main process or as a cluster job sees it."""

import atexit
import fcntl
import os
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from htl_stability.cache.job import Job
from htl_stability.cache.ledger import is_current, read_ledger
from htl_stability.cache.storage import atomic, read_json
from htl_stability.config.reading import read_config
from htl_stability.errors import InputError, nearest
from htl_stability.plan.directives import Directives, uses_conda
from htl_stability.plan.params import prune, publish
from htl_stability.plan.report import formats
from htl_stability.plan.study import FILES, plan_study

HANDOVER = "HTL_STABILITY_RUN"
"""The variable that tells cluster jobs which run they belong to."""


class Plan:
    """A cluster job's view: it knows only the job files that the main process wrote."""

    def __init__(self, workflow: Any, results: str) -> None:
        self.workflow, self.results, self.cache = workflow, results, f"{results}/.cache"
        self.formats: list[str] = []
        self.published: list[str] = []
        self.job = Directives(workflow, self._job)
        """For the rules whose files are named {name}-{digest}."""
        self.pruning = Directives(workflow, lambda _: self._pruning())

    def files(self, product: str) -> list[str]:
        return [f"{self.results}/{name}" for name in FILES[product]]

    def publishing(self, product: str, wanted: str = "") -> Directives:
        """For a rule that publishes a product. The wildcards fill in both arguments."""
        return Directives(
            self.workflow, lambda w: self._publishing(product.format(**w), wanted.format(**w))
        )

    def _job(self, wildcards: Any) -> Job:
        return Job.load(Path(self.cache, "jobs", f"{wildcards.name}-{_key(wildcards)}.json"))

    def _only_in_main(self, *_: Any) -> Any:
        raise NotImplementedError("only the main process publishes and prunes")

    _publishing: Callable[..., Job] = _only_in_main
    _pruning: Callable[..., Job] = _only_in_main
    caption: Callable[..., str] = _only_in_main


def _key(wildcards: Any) -> str:
    return "-".join(filter(None, map(wildcards.get, ("digest", "first", "last"))))


class MainPlan(Plan):
    """The main process: it plans the study from the config."""

    def __init__(self, workflow: Any, values: dict[str, Any]) -> None:
        files = [Path(file) for file in workflow.configfiles]
        # As a module, the files are those of the workflow that uses this one.
        config = read_config(values, files if workflow.modifier.is_main_snakefile() else [])
        study = plan_study(config, uses_conda(workflow))
        super().__init__(workflow, study.planner.results)
        self.planner, self.products, self.formats = study.planner, study.products, formats(config)
        self.published = [f"{self.results}/{f}" for p in self.products.values() for f in p.files]
        read = [*files, *(Path(path) for job in self.planner.jobs.values() for path in job.files)]
        self._in_use = sorted({str(path.resolve()) for path in read})
        self._ledger = read_ledger(Path(self.results))
        self._stale = {p for p in self.products if not self._is_current(p, self._ledger)}
        self._begun = False
        os.environ[HANDOVER] = f"{os.urandom(8).hex()}:{self.results}"
        workflow.register_envvars(HANDOVER)

    def _is_current(self, product: str, ledger: dict[str, Any]) -> bool:
        return is_current(Path(self.results), ledger.get(product), self.products[product].job.key)

    def _job(self, wildcards: Any) -> Job:
        self._begin()
        return self.planner.jobs[_key(wildcards)]

    def _housekeeping(self, key: str, params: Callable[[], Any]) -> Job:
        """A job that leaves no bundle, and so has a plain name in the place of a digest."""
        self._begin()
        if key not in self.planner.jobs:
            job = self.planner.describe(params(), "results", key.replace("-", " ", 1))
            self.planner.add(replace(job, key=key))
        return self.planner.jobs[key]

    def _publishing(self, product: str, wanted: str) -> Job:
        if product not in self.products:
            kind, _, name = product.partition("-")
            known = [p.removeprefix(f"{kind}-") for p in self.products if p.startswith(kind)]
            sys.exit(f"This study has no {kind} called {name}{nearest(name, known)}.")
        job, files = self.products[product]
        if product in self._stale:  # Snakemake itself would go by the files' dates
            self.workflow.dag.forcefiles |= {f"{self.results}/{f}" for f in (*files, wanted)}

        def params() -> publish.Params:
            origins = {name: each.job.key for name, each in self.products.items()}
            return publish.Params(self.results, product, job.output, origins, self._in_use, wanted)

        return self._housekeeping("-".join(["publish", product, *wanted.split("/")[1:]]), params)

    def _pruning(self) -> Job:
        return self._housekeeping("prune", lambda: prune.Params(self.cache, [*self.planner.jobs]))

    def caption(self, wildcards: Any) -> str:
        """A figure's caption as reStructuredText, for `snakemake --report`."""
        product = f"figure-{wildcards.name}"
        bundle = self.products[product].job.output
        if product in self._stale or not Path(bundle).exists():
            return "This figure may be out of date: run the workflow again."
        caption = read_json(bundle, "about")["caption"]
        return re.sub(r"([\\*`_|:\[])", r"\\\1", " ".join(caption.split()))

    def _begin(self) -> None:
        """As Snakemake schedules its first job, take the folder's lock and write out the jobs.

        This is no `onstart` hook, since Snakemake skips those in a module and under --no-hooks.
        """
        if self._begun or self.workflow.scheduler is None or self.workflow.dryrun:
            return
        self._begun = True
        try:
            Path(self.cache).mkdir(parents=True, exist_ok=True)
            self._lock = Path(self.cache, "lock").open("a")  # noqa: SIM115
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if read_ledger(Path(self.results)) != self._ledger:
                sys.exit(f"Another run has just changed {self.results}/. Run the command again.")
            Path(self.cache, "run").write_text(os.environ[HANDOVER], encoding="utf-8")
            for job in self.planner.jobs.values():
                path, text = job.description, job.dumps()
                if not path.exists() or path.read_bytes() != text:
                    with atomic(path) as file:
                        file.write(text)
        except BlockingIOError:
            sys.exit(f"Another run is already working in {self.results}/. Wait for it, or stop it.")
        except OSError as error:
            sys.exit(f"Cannot write to {self.results}/: {error}")
        atexit.register(self._end)

    def _end(self) -> None:
        """Have the terminal's last lines say where the results are."""
        if self._is_current("report", read_ledger(Path(self.results))):
            places = ", ".join(f"{self.results}/{name}" for name in ("figures", "tables"))
            print(f"Results: {places}\nStart with {self.results}/report.html", file=sys.stderr)


def start(workflow: Any, values: dict[str, Any]) -> Plan:
    """The plan for Snakemake's `workflow` and `config`. Bad input ends the process."""
    if not workflow.is_main_process:
        results = os.environ[HANDOVER].partition(":")[2]
        if Path(results, ".cache", "run").read_text(encoding="utf-8") != os.environ[HANDOVER]:
            sys.exit("A later run has taken over this job's work.")
        return Plan(workflow, results)
    try:
        return MainPlan(workflow, values)
    except InputError as error:
        sys.exit(str(error))
