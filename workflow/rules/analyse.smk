# From replicates to estimates, bounds, slopes and verdicts.


localrules:
    measure,
    evaluate,
    tabulate,
    judge,


# Estimate an experiment's quantities, with standard errors.
use rule populate as measure with:
    input:
        study.inputs("measure"),
    output:
        study.path("measure", "zip"),
    log:
        study.path("measure", "log"),
    conda:
        study.env("measure")
    threads: study.threads("measure")
    resources:
        **study.resources("measure"),
    params:
        **study.params("measure"),


# Evaluate the bounds and fit the slopes for an experiment.
use rule populate as evaluate with:
    input:
        study.inputs("evaluate"),
    output:
        study.path("evaluate", "zip"),
    log:
        study.path("evaluate", "log"),
    conda:
        study.env("evaluate")
    threads: study.threads("evaluate")
    resources:
        **study.resources("evaluate"),
    params:
        **study.params("evaluate"),


# Join the experiments into tables.
use rule populate as tabulate with:
    input:
        study.inputs("tabulate"),
    output:
        study.path("tabulate", "zip"),
    log:
        study.path("tabulate", "log"),
    conda:
        study.env("tabulate")
    threads: study.threads("tabulate")
    resources:
        **study.resources("tabulate"),
    params:
        **study.params("tabulate"),


# Put every claim on trial.
use rule populate as judge with:
    input:
        study.inputs("judge"),
    output:
        study.path("judge", "zip"),
    log:
        study.path("judge", "log"),
    conda:
        study.env("judge")
    threads: study.threads("judge")
    resources:
        **study.resources("judge"),
    params:
        **study.params("judge"),
