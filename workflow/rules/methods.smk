# Does transfer help? The learning methods side by side.


rule compare:
    """Draw the learning curves of every method on one experiment."""
    input:
        populations=job.needs("populate"),
    output:
        f"{CACHE}/compare/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/compare/{{name}}-{{digest}}.log",
    benchmark:
        f"{CACHE}/compare/{{name}}-{{digest}}.tsv"
    priority: job.longest_first
    group:
        job.pack
    conda:
        f"{ENVS}/numerics.yaml"
    resources:
        **job.resources,
    params:
        command=job.fresh_command,
    shell:
        LAUNCH


rule assess:
    """Compare the methods on all the rows of a real task."""
    input:
        population=job.needs("populate"),
    output:
        f"{CACHE}/assess/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/assess/{{name}}-{{digest}}.log",
    priority: job.longest_first
    group:
        job.pack
    conda:
        f"{ENVS}/numerics.yaml"
    resources:
        **job.resources,
    params:
        command=job.command,
    shell:
        LAUNCH


rule predict:
    """Predict a table's new rows, with intervals."""
    input:
        population=job.needs("populate"),
    output:
        f"{CACHE}/predict/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/predict/{{name}}-{{digest}}.log",
    priority: job.longest_first
    group:
        job.pack
    conda:
        f"{ENVS}/data.yaml"
    resources:
        **job.resources,
    params:
        command=job.command,
    shell:
        LAUNCH
