"""What the Snakefile talks to: one run, as its main process or as a cluster job sees it."""

import json
import os
import re
import sys
import textwrap
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from htl_stability.cache.job import Job
from htl_stability.cache.storage import atomic, read_json, read_members
from htl_stability.config.reading import file_problems, read_config, refuse
from htl_stability.errors import InputError, nearest
from htl_stability.plan.directives import Directives, limit_jobs
from htl_stability.plan.folder import RUN, Folder
from htl_stability.plan.launching import start_server, uses_conda
from htl_stability.plan.params import prune, publish
from htl_stability.plan.report import formats
from htl_stability.plan.study import FILES, plan_study

HANDOVER = "HTL_STABILITY_RUN"
"""The variable that tells cluster jobs which run they belong to."""


class Plan:
    """A cluster job's view: it knows only the job files that the main process wrote."""

    def __init__(self, workflow: Any, results: str) -> None:
        self.workflow, self.results = workflow, results
        self.cache = self.path(".cache")
        self.formats: list[str] = []
        self.published: list[str] = []
        self.job = Directives(workflow, self._job)
        """For the rules whose files are named {name}-{digest}."""
        self.pruning = Directives(workflow, lambda _: self._pruning())

    def path(self, name: str) -> str:
        """A path in the results folder. Snakemake would not match one that starts with `./`."""
        return str(Path(self.results, name))

    def files(self, product: str) -> list[str]:
        return [self.path(name) for name in FILES[product]]

    def names(self, kind: str) -> str:
        """A regular expression for the names that the rule for figures, or predictions, takes."""
        return ".+"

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
        typed = workflow.config_settings.config
        if "precision" in typed and "replicates" not in typed:  # --config outranks the files
            values = values | {"replicates": None}
        # As a module, the files are those of the workflow that uses this one.
        config = read_config(values, files if workflow.modifier.is_main_snakefile() else [])
        study = plan_study(config, uses_conda(workflow))
        super().__init__(workflow, study.planner.results)
        self.planner, self.products, self.formats = study.planner, study.products, formats(config)
        self.published = [self.path(f) for p in self.products.values() for f in p.files]
        self._folder, self._cleared = Folder(study, files), set[str]()
        self._begun = False
        os.environ[HANDOVER] = f"{os.urandom(8).hex()}:{self.results}"
        workflow.register_envvars(HANDOVER)
        limit_jobs(workflow)

    def _job(self, wildcards: Any) -> Job:
        self._begin()
        return self.planner.jobs[_key(wildcards)]

    def _named(self, kind: str) -> list[str]:
        return [p.removeprefix(f"{kind}-") for p in self.products if p.startswith(f"{kind}-")]

    def names(self, kind: str) -> str:
        """Any, to answer a mistyped one. But a module leaves the paper's own files to the paper."""
        if self.workflow.modifier.is_main_snakefile():
            return super().names(kind)
        return "|".join(map(re.escape, self._named(kind))) or "(?!)"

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
            sys.exit(f"This study has no {kind} called {name}{nearest(name, self._named(kind))}.")
        job, files = self.products[product]
        outputs = [wanted, wanted.replace(".yaml", ".csv")] if wanted else files
        if product in self._folder.stale:  # Snakemake itself would go by the files' dates
            self.workflow.dag.forcefiles |= set(map(self.path, outputs))
        if self._begin() and outputs[0] not in self._cleared:
            self._cleared.add(outputs[0])
            self._folder.make_room(outputs)

        def params() -> publish.Params:
            origins = {name: each.job.key for name, each in self.products.items()}
            in_use = self._folder.in_use
            return publish.Params(self.results, product, job.output, origins, in_use, wanted)

        return self._housekeeping("-".join(["publish", product, *wanted.split("/")[1:]]), params)

    def _pruning(self) -> Job:
        return self._housekeeping("prune", lambda: prune.Params(self.cache, [*self.planner.jobs]))

    def caption(self, wildcards: Any, input: Any) -> str:
        """A figure's caption as reStructuredText, for `snakemake --report`.

        As it takes the rule's `input`, Snakemake does not rerun the rule when it changes.
        """
        (bundle,) = input
        if f"figure-{wildcards.name}" in self._folder.stale or not Path(bundle).exists():
            return "This figure may be out of date: run the workflow again."
        caption = read_json(bundle, "about")["caption"]
        return re.sub(r"([\\*`_|:\[])", r"\\\1", " ".join(caption.split()))

    def _begin(self) -> bool:
        """As Snakemake schedules its first job, take the folder's lock and write out the jobs.

        This is no `onstart` hook, since Snakemake skips those in a module and under --no-hooks.
        """
        workflow = self.workflow
        if self._begun or workflow.scheduler is None or workflow.dryrun or workflow.touch:
            return self._begun
        try:
            self._folder.take(os.environ[HANDOVER])
            for job in self.planner.jobs.values():
                path, text = job.description, job.dumps()
                if not path.exists() or path.read_bytes() != text:
                    with atomic(path) as file:
                        file.write(text)
        except InputError as error:
            sys.exit(str(error))
        except OSError as error:
            sys.exit(f"Cannot write to {self.results}/: {error}")
        self._begun, self._server = True, start_server(workflow)
        return True

    def seconds(self, wildcards: Any) -> float:
        """About how long one of Snakemake's jobs takes."""
        job = self.planner.jobs.get(_key(wildcards))
        return (job.likely_seconds or job.seconds) if job else 0.1

    def conclusion(self) -> str | None:
        """The main finding and where the results are, once they are all there."""
        if not self._folder.is_complete():
            return None
        bundle = self.products["report"].job.output
        about = read_members(bundle, "about.json") if Path(bundle).exists() else {}
        findings = [textwrap.fill(json.loads(text)["finding"], 100) for text in about.values()]
        places = ", ".join(map(self.path, ("figures", "tables")))
        return "\n".join(
            [*findings, f"Results: {places}", f"Start with {self.path('report.html')}"]
        )


def readable(file: Path) -> Path:
    """A config file that Snakemake can be left to parse. Any other ends the process."""
    try:
        refuse(file_problems(file))
    except InputError as error:
        sys.exit(str(error))
    return file


def start(workflow: Any, values: dict[str, Any]) -> Plan:
    """The plan for Snakemake's `workflow` and `config`. Bad input ends the process."""
    if not workflow.is_main_process:
        if HANDOVER not in os.environ:
            sys.exit(f"{HANDOVER} did not reach this job: have the executor export that variable.")
        results = os.environ[HANDOVER].partition(":")[2]
        if Path(results, ".cache", RUN).read_text(encoding="utf-8") != os.environ[HANDOVER]:
            sys.exit("A later run has taken over this job's work.")
        return Plan(workflow, results)
    try:
        return MainPlan(workflow, values)
    except InputError as error:
        sys.exit(str(error))
