"""A quiet terminal: one progress bar, or in a log a line now and then, and last the finding."""

import atexit
import contextlib
import logging
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from htl_stability.plan.run import MainPlan, Plan

SECONDS_BETWEEN_LINES = 20
STILL_SHOWN = ("Nothing to be done", "Creating conda environment")
BAR = "{percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left"
LINE = "{percentage:3.0f}% done, {elapsed} gone, about {remaining} left"


class Progress(LogHandlerBase):
    """Follows Snakemake's events, with each job weighted by its estimated seconds."""

    writes_to_stream, writes_to_file = True, False
    has_filter, has_formatter, needs_rulegraph = True, True, False

    def __init__(self, workflow: Any, seconds: Callable[[Any], float]) -> None:
        super().__init__(workflow.output_settings, None)
        self._workflow, self._seconds, self.failed = workflow, seconds, False
        self._waiting: dict[int, float] = {}
        self._bar: tqdm | None = None

    @property
    def executing(self) -> bool:
        return self._workflow.executor_plugin is not None and not self._workflow.dryrun

    def emit(self, record: logging.LogRecord) -> None:
        event = getattr(record, "event", None)
        if event == LogEvent.RUN_INFO and self.executing:
            dag = self._workflow.dag
            self._waiting = {dag.jobid(j): self._seconds(j.wildcards) for j in dag.needrun_jobs()}
            self._total, self._done = sum(self._waiting.values()), 0.0
            self._began = self._said = time.monotonic()
            print(f"Running {len(self._waiting):,} jobs; -p shows each one.", file=sys.stderr)
            if sys.stderr.isatty():
                self._bar = tqdm(total=self._total, bar_format=BAR, smoothing=0, dynamic_ncols=True)
        elif event == LogEvent.JOB_FINISHED:
            self._advance(self._waiting.pop(record.job_id, 0))  # type: ignore[attr-defined]

    def _advance(self, seconds: float) -> None:
        self._done, now = min(self._done + seconds, self._total), time.monotonic()
        if self._bar is not None:
            self._bar.update(self._done - self._bar.n)
        elif self._waiting and now - self._said > SECONDS_BETWEEN_LINES:
            line = tqdm.format_meter(self._done, self._total, now - self._began, bar_format=LINE)
            print(line.strip(), file=sys.stderr)
            self._said = now

    def lets_through(self, record: logging.LogRecord) -> bool:
        """Which of its own lines Snakemake still prints. Its log file has them all."""
        text = str(record.msg)
        self.failed |= record.levelno >= logging.ERROR
        shown = not self.executing or record.levelno >= logging.WARNING
        shown |= text.startswith(STILL_SHOWN) or (self.failed and text.startswith("Complete log"))
        if shown and self._bar is not None:
            self._bar.clear()
        return shown

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        super().close()


def follow(workflow: Any, plan: Plan) -> None:
    """Take over the terminal, unless the user or a workflow that uses this one has a say in it."""
    if not (isinstance(plan, MainPlan) and workflow.modifier.is_main_snakefile()):
        return
    asked, progress = workflow.output_settings, Progress(workflow, plan.seconds)
    if {each.name for each in asked.quiet or ()} - {"HOST", "REASON"}:
        return
    if not (asked.verbose or asked.printshellcmds or asked.log_handler_settings):
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(progress.lets_through)
        logger.addHandler(progress)

    def conclude(folder: Path) -> None:
        with contextlib.chdir(folder):  # under --directory, Snakemake has left it by now
            if progress.executing and (conclusion := plan.conclusion()):
                print(conclusion, file=sys.stderr)

    atexit.register(conclude, Path.cwd())
