# The numerics. A job's {key} is a digest of all that its result depends on, so dates are ignored.


localrules:
    populate,
    construct,


wildcard_constraints:
    key=r"[0-9a-f-]+",


# Build a population. The other computing rules inherit this one's command.
rule populate:
    output:
        study.path("populate", "zip"),
    log:
        study.path("populate", "log"),
    priority: 1
    conda:
        study.env("populate")
    threads: study.threads("populate")
    resources:
        **study.resources("populate"),
    params:
        **study.params("populate"),
    message:
        "{params.label}"
    shell:
        "{params.command:q} {threads} 2>{log:q}"


# Train on one block of samples for one population and m.
use rule populate as simulate with:
    input:
        study.inputs("simulate"),
    output:
        study.path("simulate", "zip"),
    log:
        study.path("simulate", "log"),
    priority: study.longest_first("simulate")
    group:
        study.pack("simulate")
    conda:
        study.env("simulate")
    threads: study.threads("simulate")
    resources:
        **study.resources("simulate"),
    params:
        **study.params("simulate"),


# Search tiny populations for counterexamples.
use rule populate as search with:
    input:
        study.inputs("search"),
    output:
        study.path("search", "zip"),
    log:
        study.path("search", "log"),
    priority: study.longest_first("search")
    group:
        study.pack("search")
    conda:
        study.env("search")
    threads: study.threads("search")
    resources:
        **study.resources("search"),
    params:
        **study.params("search"),


# Enumerate the paths for the O(·) statements, and attain β.
use rule populate as construct with:
    output:
        study.path("construct", "zip"),
    log:
        study.path("construct", "log"),
    conda:
        study.env("construct")
    threads: study.threads("construct")
    resources:
        **study.resources("construct"),
    params:
        **study.params("construct"),
