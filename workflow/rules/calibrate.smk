# How far can one sample trust its own leave-one-out risk?


rule calibrate:
    """Measure the sample's own bound and the coverage of its interval on one experiment."""
    input:
        populations=job.needs("populate"),
    output:
        f"{CACHE}/calibrate/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/calibrate/{{name}}-{{digest}}.log",
    priority: job.longest_first
    group:
        job.pack
    conda:
        f"{ENVS}/numerics.yaml"
    threads: job.threads
    resources:
        **job.resources,
    params:
        command=job.command,
    shell:
        LAUNCH
