# Copy finished work from the cache to its fixed names, and prune the cache.

tables, claims, page = map(plan.publishing, ["tables", "claims", "report"])
figure = plan.publishing("figure-{name}")
predicted = plan.publishing("predictions-{name}")
witness = plan.publishing("claims", wanted="witnesses/{name}.yaml")


rule publish_tables:
    """Copy the tables of measurements into the results folder."""
    input:
        tables=tables.needs("tabulate"),
    output:
        report(plan.files("tables"), category="Tables"),
    log:
        f"{CACHE}/publish/tables.log",
    localrule: True
    conda:
        f"{ENVS}/files.yaml"
    resources:
        **tables.resources,
    params:
        command=tables.command,
    shell:
        LAUNCH


rule publish_claims:
    """Copy the verdicts and the search's witnesses into the results folder."""
    input:
        verdicts=claims.needs("judge"),
    output:
        report(plan.files("claims"), category="Tables"),
    log:
        f"{CACHE}/publish/claims.log",
    localrule: True
    conda:
        f"{ENVS}/files.yaml"
    resources:
        **claims.resources,
    params:
        command=claims.command,
    shell:
        LAUNCH


rule publish_witness:
    """The same, for when a witness is asked for by its path."""
    input:
        verdicts=witness.needs("judge"),
    output:
        multiext(plan.path("witnesses/{name}"), ".yaml", ".csv"),
    log:
        f"{CACHE}/publish/witness-{{name}}.log",
    localrule: True
    conda:
        f"{ENVS}/files.yaml"
    resources:
        **witness.resources,
    params:
        command=witness.command,
    shell:
        LAUNCH


rule publish_figure:
    """Copy one figure, in every format, into the results folder."""
    input:
        figure=figure.needs("draw"),
    output:
        report(
            plan.path("figures/{name}.png"),
            caption="../report/figure.rst",
            category="Figures",
            labels={"figure": "{name}"},
        ),
        [plan.path(f"figures/{{name}}.{end}") for end in ["csv", *plan.formats] if end != "png"],
    log:
        f"{CACHE}/publish/figure-{{name}}.log",
    wildcard_constraints:
        name=plan.names("figure"),
    localrule: True
    conda:
        f"{ENVS}/files.yaml"
    resources:
        **figure.resources,
    params:
        command=figure.command,
        caption=plan.caption,
    shell:
        LAUNCH


rule publish_predictions:
    """Copy one table's predictions into the results folder."""
    input:
        predictions=predicted.needs("predict"),
    output:
        plan.path("predictions/{name}.csv"),
    log:
        f"{CACHE}/publish/predictions-{{name}}.log",
    wildcard_constraints:
        name=plan.names("predictions"),
    localrule: True
    conda:
        f"{ENVS}/files.yaml"
    resources:
        **predicted.resources,
    params:
        command=predicted.command,
    shell:
        LAUNCH


rule publish_report:
    """Copy the report and the files for a manuscript into the results folder."""
    input:
        report=page.needs("compose"),
    output:
        report(plan.files("report")[0], category="Report"),
        plan.files("report")[1:],
    log:
        f"{CACHE}/publish/report.log",
    localrule: True
    conda:
        f"{ENVS}/files.yaml"
    resources:
        **page.resources,
    params:
        command=page.command,
    shell:
        LAUNCH


rule prune:
    """Delete the cached work that this config does not use."""
    log:
        f"{CACHE}/publish/prune.log",
    localrule: True
    conda:
        f"{ENVS}/files.yaml"
    resources:
        **plan.pruning.resources,
    params:
        command=plan.pruning.command,
    shell:
        LAUNCH
