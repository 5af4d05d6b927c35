# Figures and the report.


localrules:
    draw,
    compose,


# Draw one figure, with its numbers and caption.
use rule populate as draw with:
    input:
        study.inputs("draw"),
    output:
        study.path("draw", "zip"),
    log:
        study.path("draw", "log"),
    conda:
        study.env("draw")
    threads: study.threads("draw")
    resources:
        **study.resources("draw"),
    params:
        **study.params("draw"),


# Compose the report and the macros for a manuscript.
use rule populate as compose with:
    input:
        study.inputs("compose"),
    output:
        study.path("compose", "zip"),
    log:
        study.path("compose", "log"),
    conda:
        study.env("compose")
    threads: study.threads("compose")
    resources:
        **study.resources("compose"),
    params:
        **study.params("compose"),
