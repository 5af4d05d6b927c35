# Copy finished work from the cache to its fixed names, and prune the cache.

TABLES = ["measurements", "bounds", "rates", "transfer", "slopes", "columns"]


localrules:
    publish_tables,
    publish_claims,
    publish_figure,
    publish_report,
    prune,


use rule populate as publish_tables with:
    input:
        study.bundle("tables"),
        study.outdated("tables"),
    output:
        report(expand(f"{RESULTS}/tables/{{name}}.csv", name=TABLES), category="Tables"),
    log:
        study.path("publish", "log", "tables"),
    conda:
        study.env("publish")
    threads: 1
    resources:
        **study.resources("publish", "tables"),
    params:
        **study.params("publish", "tables"),


use rule publish_tables as publish_claims with:
    input:
        study.bundle("claims"),
        study.outdated("claims"),
    output:
        report([f"{RESULTS}/tables/claims.csv", f"{RESULTS}/tables/paths.csv"], category="Tables"),
    log:
        study.path("publish", "log", "claims"),
    params:
        **study.params("publish", "claims"),


use rule publish_tables as publish_figure with:
    input:
        study.bundle("figure-{name}"),
        study.outdated("figure-{name}"),
    output:
        report(
            f"{RESULTS}/figures/{{name}}.png",
            caption="../report/figure.rst",
            category="Figures",
            labels={"figure": "{name}"},
        ),
        [f"{RESULTS}/figures/{{name}}.{end}" for end in ["csv", *study.formats] if end != "png"],
    log:
        study.path("publish", "log", "figure-{name}"),
    params:
        **study.params("publish", "figure-{name}"),
        caption=study.caption,


use rule publish_tables as publish_report with:
    input:
        study.bundle("report"),
        study.outdated("report"),
    output:
        report(f"{RESULTS}/report.html", category="Report"),
        [f"{RESULTS}/tables/{name}.tex" for name in ["claims", "slopes", "numbers"]],
        f"{RESULTS}/provenance.json",
    log:
        study.path("publish", "log", "report"),
    params:
        **study.params("publish", "report"),


# Delete cached work that this config does not use: `snakemake --cores 1 prune`.
rule prune:
    log:
        study.path("prune", "log", "cache"),
    conda:
        study.env("prune")
    threads: 1
    resources:
        **study.resources("prune", "cache"),
    params:
        **study.params("prune", "cache"),
    shell:
        "{params.command:q} {threads} 2>{log:q}"
