"""Compose the one-page report, the provenance and the files for a manuscript."""

import json

import pandas as pd

from htl_stability.cache.arrays import read_arrays
from htl_stability.cache.evaluated import Evaluated
from htl_stability.cache.storage import Members, json_member, read_json, read_members
from htl_stability.plan.params.compose import Params
from htl_stability.report import advice, manuscript, page
from htl_stability.report.figures.content import REAL, Drawn
from htl_stability.report.findings import Findings, headline


def run(p: Params, threads: int) -> Members:
    experiments = [Evaluated(e.name, e.evaluated, title=e.title) for e in p.experiments]
    claims = pd.DataFrame(read_arrays(p.claims, "claims"))
    figures = [Drawn(**read_json(bundle, "drawn")) for bundle in p.figures]
    pictures = {
        figure.name: read_members(bundle, f"files/figures/{figure.name}.png")[""]
        for figure, bundle in zip(figures, p.figures, strict=True)
    }
    numbers = headline(experiments, claims) | {"seed": str(p.provenance["config"]["seed"])}
    findings = Findings(claims, figures, numbers)
    answers = [
        advice.Answer(e, p.predictions.get(e.name)) for e in experiments if e.about["kind"] in REAL
    ]
    html = page.render(
        p.templates,
        findings,
        experiments=experiments,
        answers=answers,
        pictures=pictures,
        provenance=p.provenance,
    )
    yield "files/report.html", html.encode()
    yield "files/provenance.json", json.dumps(p.provenance, indent=1, sort_keys=True).encode()
    own = [answer for answer in answers if answer.own]
    said = [f"{answer.title}: " * (len(own) > 1) + answer.finding for answer in own]
    yield json_member("about", {"finding": " ".join(said) or findings.opening()})

    verdicts, titles = claims.to_dict("records"), {each.name: each.title for each in experiments}
    drawn = [row for figure in figures for row in figure.slopes]
    slopes = drawn or [row for e in experiments for row in e.table("slopes").to_dict("records")]
    files = {
        "slopes": manuscript.slopes_table(slopes, titles),
        "claims": manuscript.claims_table(verdicts),
        "numbers": manuscript.macros(numbers, verdicts, figures),
        "captions": manuscript.captions(figures),
    }
    for name, text in files.items():
        yield f"files/tables/{name}.tex", text.encode()
