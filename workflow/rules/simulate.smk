# From populations to measurements, with the bounds beside them.


rule populate:
    """Build one population, or read it from the user's table."""
    output:
        f"{CACHE}/populate/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/populate/{{name}}-{{digest}}.log",
    priority: 1
    localrule: True
    conda:
        f"{ENVS}/data.yaml"
    resources:
        **job.resources,
    params:
        command=job.command,
    shell:
        LAUNCH


rule simulate:
    """For a fixed number of replicates, train on one block of them at every lambda and clip."""
    input:
        population=job.needs("populate"),
    output:
        f"{CACHE}/simulate/{{name}}-{{digest}}-{{first}}-{{last}}.zip",
    log:
        f"{CACHE}/simulate/{{name}}-{{digest}}-{{first}}-{{last}}.log",
    benchmark:
        f"{CACHE}/simulate/{{name}}-{{digest}}-{{first}}-{{last}}.tsv"
    priority: job.longest_first
    group:
        job.pack
    conda:
        f"{ENVS}/numerics.yaml"
    threads: job.threads
    resources:
        **job.resources,
    params:
        command=job.fresh_command,
        label=job.label,
    message:
        "{params.label}"
    shell:
        LAUNCH


rule refine:
    """Train on samples until each cell has its precision, or on every possible sample."""
    input:
        populations=job.needs("populate"),
    output:
        f"{CACHE}/refine/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/refine/{{name}}-{{digest}}.log",
    benchmark:
        f"{CACHE}/refine/{{name}}-{{digest}}.tsv"
    priority: job.longest_first
    group:
        job.pack
    conda:
        f"{ENVS}/numerics.yaml"
    threads: job.threads
    resources:
        **job.resources,
    params:
        command=job.fresh_command,
        label=job.label,
    message:
        "{params.label}"
    shell:
        LAUNCH


rule measure:
    """Turn an experiment's replicates into estimates with standard errors."""
    input:
        populations=job.needs("populate"),
        blocks=job.needs("simulate"),
        refined=job.needs("refine"),
    output:
        f"{CACHE}/measure/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/measure/{{name}}-{{digest}}.log",
    localrule: True
    conda:
        f"{ENVS}/tables.yaml"
    resources:
        **job.resources,
    params:
        command=job.command,
    shell:
        LAUNCH


rule evaluate:
    """Put the bounds, rates and fitted slopes beside an experiment's measurements."""
    input:
        measured=job.needs("measure"),
        calibrated=job.needs("calibrate"),
        compared=job.needs("compare"),
        assessed=job.needs("assess"),
    output:
        f"{CACHE}/evaluate/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/evaluate/{{name}}-{{digest}}.log",
    localrule: True
    conda:
        f"{ENVS}/tables.yaml"
    resources:
        **job.resources,
    params:
        command=job.command,
    shell:
        LAUNCH
