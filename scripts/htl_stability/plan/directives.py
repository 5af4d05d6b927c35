"""What a rule asks about its job, as functions of the rule's wildcards."""

import math
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from snakemake.io import ancient

from htl_stability import limits
from htl_stability.cache.job import Job
from htl_stability.plan.launching import launcher

SHORT_SECONDS = 30
PACK = "short"


def limit_jobs(workflow: Any) -> None:
    """Limits for a cluster, where Snakemake ignores --local-cores, and --cores caps all threads."""
    given = workflow.resource_settings
    cores = given.cores if given.cores and given.cores < sys.maxsize else 2
    workflow.resourcescope(pack_cpus="local")  # within a cluster job, and not over all of them
    for name, value in {"local_jobs": given.local_cores or 2, "pack_cpus": cores}.items():
        if name not in workflow.global_resources:
            workflow.register_resource(name, value)


class Directives:
    """`find` leads from a rule's wildcards to the planned job."""

    def __init__(self, workflow: Any, find: Callable[[Any], Job]) -> None:
        self._workflow, self._find = workflow, find
        self.resources: dict[str, Callable[..., int]] = {
            "mem_mb": self._megabytes,
            "runtime": self._minutes,
            "local_jobs": self._local_jobs,
            "pack_cpus": self._pack_cpus,
        }

    def needs(self, stage: str) -> Callable[[Any], list[str]]:
        """The outputs of another rule that the job reads."""
        return lambda wildcards: self._dateless(self._find(wildcards).inputs.get(stage, []))

    def _dateless(self, bundles: list[str]) -> list[str]:
        """Have Snakemake ignore the dates of bundles, as their names say all.

        Not if it may rerun a job whose bundle exists: it would then skip all that lies beyond a
        dateless input, stale results included, and report success.
        """
        dag, triggers = self._workflow.dag_settings, self._workflow.rerun_triggers
        if dag.forcerun or dag.force_incomplete or {t.name for t in triggers} != {"MTIME"}:
            return list(map(str, bundles))
        return [ancient(str(bundle)) for bundle in bundles]

    def command(self, wildcards: Any) -> list[str]:
        return [*launcher(self._workflow), str(self._find(wildcards).description)]

    def fresh_command(self, wildcards: Any) -> list[str]:
        """For a rule with a benchmark, which sees only the processes that the command starts."""
        return [*launcher(self._workflow), "--fresh", str(self._find(wildcards).description)]

    def label(self, wildcards: Any) -> str:
        return self._find(wildcards).label

    def threads(self, wildcards: Any) -> int:
        return self._find(wildcards).threads

    def longest_first(self, wildcards: Any) -> float:
        """A priority below the quick steps', and so that no core is left with a long last job."""
        return -1 / self._find(wildcards).seconds

    def pack(self, wildcards: Any) -> str | None:
        """Short jobs form a group, which the SLURM profile submits many at a time."""
        workflow = self._workflow
        if not workflow.is_main_process:
            # The executor does not pass on the pack's size, so its members would take turns.
            together = {PACK: limits.JOBS}
            workflow.group_settings = replace(workflow.group_settings, group_components=together)
        return PACK if self._find(wildcards).seconds < SHORT_SECONDS else None

    def _local_jobs(self, wildcards: Any, rulename: str) -> int:
        """1 for a job that runs on a cluster's login node."""
        workflow = self._workflow
        return int(not workflow.local_exec and workflow.is_local(workflow.get_rule(rulename)))

    def _pack_cpus(self, wildcards: Any, threads: int, rulename: str) -> int:
        workflow = self._workflow
        here = workflow.is_main_process and workflow.is_local(workflow.get_rule(rulename))
        return 0 if here else threads

    def _megabytes(self, wildcards: Any, attempt: int) -> int:
        """Like the time, it doubles at each retry."""
        return math.ceil(self._find(wildcards).megabytes) * 2 ** (attempt - 1)

    def _minutes(self, wildcards: Any, attempt: int) -> int:
        """Four times the estimate."""
        return math.ceil(0.5 + self._find(wildcards).seconds / 15) * 2 ** (attempt - 1)
