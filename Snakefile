# populations -> simulations -> measurements -> bounds and verdicts -> figures -> report

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

HERE = Path(str(workflow.current_basedir))
# A checkout uses its own code; an installed package has no such folder, and is importable already.
sys.path.insert(0, str(HERE / "scripts"))

from htl_stability.cache.fingerprint import ENVS
from htl_stability.cli.progress import follow
from htl_stability.plan.run import readable, start

# --configfile replaces the default study, and cluster jobs read no config at all.
if workflow.is_main_process and not workflow.overwrite_configfiles:

    configfile: readable(HERE / "config" / "config.yaml")


plan = start(workflow, config)
follow(workflow, plan)
CACHE, job = plan.cache, plan.job
LAUNCH = "{params.command:q} {threads} 2>{log:q}"


report: "workflow/report/workflow.rst"


# A {digest} covers all that a file's content depends on, so a file that exists is up to date.
wildcard_constraints:
    digest="[0-9a-f]{20}",


rule all:
    """Make every table and figure, and the report."""
    input:
        plan.published,


include: "workflow/rules/simulate.smk"
include: "workflow/rules/calibrate.smk"
include: "workflow/rules/methods.smk"
include: "workflow/rules/trial.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/publish.smk"
