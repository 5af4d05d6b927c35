# populations → simulations → measurements → bounds and verdicts → figures → report

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

# A checkout uses its own code; an installed package has no such folder, and is importable already.
sys.path.insert(0, str(Path(workflow.basedir, "scripts")))

from htl_stability.plan.run import start

# --configfile replaces the default study, and cluster jobs read no config at all.
if workflow.is_main_process and not workflow.overwrite_configfiles:

    configfile: Path(workflow.basedir, "config", "config.yaml")


study = start(workflow, config)
RESULTS = study.results


report: "workflow/report/workflow.rst"


onstart:
    study.begin()


onsuccess:
    study.end()


include: "workflow/rules/compute.smk"
include: "workflow/rules/analyse.smk"
include: "workflow/rules/present.smk"
include: "workflow/rules/publish.smk"


rule all:
    default_target: True
    input:
        rules.publish_tables.output,
        rules.publish_claims.output,
        expand(rules.publish_figure.output, name=study.figures),
        rules.publish_report.output,
