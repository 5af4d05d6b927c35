# The claims on trial.


rule construct:
    """Compute the paths that rates are tried along, and the worst case for beta."""
    output:
        f"{CACHE}/construct/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/construct/{{name}}-{{digest}}.log",
    localrule: True
    conda:
        f"{ENVS}/numerics.yaml"
    resources:
        **job.resources,
    params:
        command=job.command,
    shell:
        LAUNCH


rule sphere:
    """Sample the path on the sphere that a conjectured rate is tried along."""
    output:
        f"{CACHE}/sphere/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/sphere/{{name}}-{{digest}}.log",
    localrule: True
    conda:
        f"{ENVS}/numerics.yaml"
    resources:
        **job.resources,
    params:
        command=job.command,
    shell:
        LAUNCH


rule search:
    """Search tiny populations for counterexamples, at one m."""
    output:
        f"{CACHE}/search/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/search/{{name}}-{{digest}}.log",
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


rule judge:
    """Try every claim on the measurements, the constructions and the search."""
    input:
        experiments=job.needs("evaluate"),
        constructed=job.needs("construct"),
        sphere=job.needs("sphere"),
        searches=job.needs("search"),
    output:
        f"{CACHE}/judge/{{name}}-{{digest}}.zip",
    log:
        f"{CACHE}/judge/{{name}}-{{digest}}.log",
    localrule: True
    conda:
        f"{ENVS}/tables.yaml"
    resources:
        **job.resources,
    params:
        command=job.command,
    shell:
        LAUNCH
