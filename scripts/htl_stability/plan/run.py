"""What the Snakefile talks to: one run, as its main process or as a cluster job sees it."""

import atexit
import fcntl
import json
import math
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from snakemake.io import ancient

from htl_stability.cache import fingerprint
from htl_stability.cache.job import ENVS, Job
from htl_stability.cache.ledger import is_current, read_ledger
from htl_stability.cache.storage import atomic, read_json
from htl_stability.config.reading import read_config
from htl_stability.errors import InputError
from htl_stability.plan.study import plan_study

HANDOVER = "HTL_STABILITY_RUN"
"""The variable that tells cluster jobs which run they belong to."""
SHORT_SECONDS = 30
Directive = Callable[..., Any]
"""A function of a rule's wildcards. Where one is made from a `key`, the wildcards fill that in."""


def _uses_conda(workflow: Any) -> bool:
    return any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)


class Run:
    """A cluster job's view: it knows only the job files that the main process wrote."""

    def __init__(self, workflow: Any, results: str) -> None:
        self.workflow, self.conda = workflow, _uses_conda(workflow)
        self.results, self.cache = results, f"{results}/.cache"
        self.formats: list[str] = []
        self.figures: list[str] = []
        self.products: dict[str, Job] = {}
        self.stale: set[str] = set()

    def job(self, stage: str, key: str) -> Job:
        return Job.load(self.path(stage, "json", key))

    def path(self, stage: str, ending: str, key: str = "{key}") -> str:
        return f"{self.cache}/{stage}/{key}.{ending}"

    def env(self, stage: str) -> str:
        return str(fingerprint.env_file(ENVS[stage]))

    def _finder(self, stage: str, key: str = "{key}") -> Callable[[Any], Job]:
        return lambda wildcards: self.job(stage, key.format(**wildcards))

    def inputs(self, stage: str) -> Directive:
        job = self._finder(stage)
        return lambda w: self._dateless(p for paths in job(w).inputs.values() for p in paths)

    def _dateless(self, bundles: Iterable[str]) -> list[str]:
        """Have Snakemake ignore the dates of bundles, as their names say all.

        Not when a job is forced: Snakemake would then skip all that lies beyond a dateless input,
        stale results included, and report success.
        """
        settings, distinct = self.workflow.dag_settings, list(dict.fromkeys(bundles))
        forcing = settings.forcerun or settings.force_incomplete
        return distinct if forcing else [ancient(bundle) for bundle in distinct]

    def params(self, stage: str, key: str = "{key}") -> dict[str, Directive]:
        job = self._finder(stage, key)
        # Under conda, -I hides the host's PYTHONPATH and user site-packages.
        python = ["python", "-I"] if self.conda else [sys.executable, "-P"]
        launcher = [*python, str(fingerprint.PACKAGE / "stages" / "launch.py")]
        return {
            "command": lambda w: [*launcher, str(job(w).description)],
            "label": lambda w: job(w).label,
        }

    def threads(self, stage: str) -> Directive:
        job = self._finder(stage)
        return lambda w: job(w).threads

    def resources(self, stage: str, key: str = "{key}") -> dict[str, Directive]:
        """Four times the estimated minutes. Time and memory double at each retry."""
        job = self._finder(stage, key)
        return {
            "mem_mb": lambda w, attempt: math.ceil(job(w).megabytes) * 2 ** (attempt - 1),
            "runtime": lambda w, attempt: math.ceil(0.5 + job(w).seconds / 15) * 2 ** (attempt - 1),
        }

    def longest_first(self, stage: str) -> Directive:
        """A priority below the quick steps', and so that no core is left with a long last job."""
        job = self._finder(stage)
        return lambda w: -1 / job(w).seconds

    def pack(self, stage: str) -> Directive:
        """Short jobs form a group, which the SLURM profile submits many at a time."""
        job = self._finder(stage)
        return lambda w: "short" if job(w).seconds < SHORT_SECONDS else None

    def bundle(self, product: str) -> Directive:
        return lambda w: self._dateless([self.products[product.format(**w)].output])

    def outdated(self, product: str) -> Directive:
        """For a stale product, an input newer than its files: Snakemake itself goes by dates."""
        return lambda w: [self._newer_file.name] if product.format(**w) in self.stale else []

    @cached_property
    def _newer_file(self) -> IO[bytes]:
        results = Path(self.results)
        shown = [*results.glob("*.*"), *results.glob("tables/*"), *results.glob("figures/*")]
        later = max((path.stat().st_mtime for path in shown if path.is_file()), default=0) + 0.01
        file = tempfile.NamedTemporaryFile(suffix=".out-of-date")  # noqa: SIM115
        os.utime(file.name, (later, later))
        return file

    def caption(self, wildcards: Any) -> str:
        """A figure's caption as reStructuredText, for `snakemake --report`."""
        product = f"figure-{wildcards.name}"
        if product in self.stale or not Path(self.products[product].output).exists():
            return "This figure may be out of date: run the workflow again."
        caption = read_json(self.products[product].output, "about")["caption"]
        return re.sub(r"([\\*`_|:\[])", r"\\\1", " ".join(caption.split()))


class MainRun(Run):
    """The main process: it plans the study from the config."""

    def __init__(self, workflow: Any, values: dict[str, Any]) -> None:
        files = [Path(file) for file in workflow.configfiles]
        study = plan_study(read_config(values, files), files, _uses_conda(workflow))
        super().__init__(workflow, study.results)
        self.jobs, self.products, self.formats = study.jobs, study.products, study.formats
        self.figures = [p.removeprefix("figure-") for p in self.products if p.startswith("figure-")]
        self._ledger = read_ledger(Path(self.results))
        self.stale = {p for p in self.products if not self._is_current(p, self._ledger)}

    def _is_current(self, product: str, ledger: dict[str, Any]) -> bool:
        return is_current(Path(self.results), ledger.get(product), self.products[product].key)

    def job(self, stage: str, key: str) -> Job:
        return self.jobs[self.path(stage, "zip", key)]

    def begin(self) -> None:
        """Take the folder's lock, which ends with this process, and write out the jobs."""
        try:
            Path(self.cache).mkdir(parents=True, exist_ok=True)
            self._lock = Path(self.cache, "lock").open("a")  # noqa: SIM115
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if read_ledger(Path(self.results)) != self._ledger:
                sys.exit(f"Another run has just changed {self.results}/. Run the command again.")
            token = os.urandom(8).hex()
            os.environ[HANDOVER] = json.dumps([self.results, token])
            Path(self.cache, "run").write_text(token)
            for job in self.jobs.values():
                path, text = job.description, job.dumps()
                if not path.exists() or path.read_bytes() != text:
                    with atomic(path) as file:
                        file.write(text)
        except BlockingIOError:
            sys.exit(f"Another run is already working in {self.results}/. Wait for it, or stop it.")
        except OSError as error:
            sys.exit(f"Cannot write to {self.results}/: {error}")

    def end(self) -> None:
        """Have the terminal's last lines say where the results are."""
        if self._is_current("report", read_ledger(Path(self.results))):
            places = ", ".join(f"{self.results}/{name}" for name in ("figures", "tables"))
            message = f"Results: {places}\nStart with {self.results}/report.html"
            atexit.register(print, message, file=sys.stderr)


def start(workflow: Any, values: dict[str, Any]) -> Run:
    """The run for Snakemake's `workflow` and `config`. Bad input ends the process."""
    if not workflow.is_main_process:
        results, token = json.loads(os.environ[HANDOVER])
        if Path(results, ".cache", "run").read_text() != token:
            sys.exit("A later run has taken over this job's work.")
        return Run(workflow, results)
    try:
        return MainRun(workflow, values)
    except InputError as error:
        sys.exit(str(error))
