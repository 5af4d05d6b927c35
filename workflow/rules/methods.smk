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
    threads: job.threads
    resources:
        **job.resources,
    params:
        command=job.fresh_command,
    shell:
        LAUNCH
