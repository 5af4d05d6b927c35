# Tables, figures and the report.


rule tabulate:
    """Join the experiments into the tables that users read."""
    input:
        experiments=job.needs("evaluate"),
    output:
        f"{CACHE}/tabulate/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/tabulate/{{name}}-{{digest}}.log",
    localrule: True
    conda:
        f"{ENVS}/tables.yaml"
    resources:
        **job.resources,
    params:
        command=job.command,
    shell:
        LAUNCH


rule draw:
    """Draw one figure, with its numbers and its caption."""
    input:
        experiments=job.needs("evaluate"),
        constructed=job.needs("construct"),
    output:
        f"{CACHE}/draw/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/draw/{{name}}-{{digest}}.log",
    localrule: True
    conda:
        f"{ENVS}/figures.yaml"
    resources:
        **job.resources,
    params:
        command=job.command,
    shell:
        LAUNCH


rule compose:
    """Compose the report and the files for a manuscript."""
    input:
        experiments=job.needs("evaluate"),
        verdicts=job.needs("judge"),
        figures=job.needs("draw"),
        predictions=job.needs("predict"),
    output:
        f"{CACHE}/compose/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/compose/{{name}}-{{digest}}.log",
    localrule: True
    conda:
        f"{ENVS}/report.yaml"
    resources:
        **job.resources,
    params:
        command=job.command,
    shell:
        LAUNCH
