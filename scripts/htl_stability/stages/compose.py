"""Compose the one-page report, the provenance and the files for a manuscript."""

import base64
import json
from typing import Any

import jinja2
import pandas as pd

from htl_stability.cache.arrays import read_arrays
from htl_stability.cache.evaluated import Evaluated
from htl_stability.cache.storage import Members, read_json, read_members
from htl_stability.plan.params.compose import Params
from htl_stability.report import advice, findings, manuscript
from htl_stability.report.formats import estimate, number


def _figure(bundle: str) -> dict[str, Any]:
    about = read_json(bundle, "about")
    picture = read_members(bundle, f"files/figures/{about['name']}.png")[""]
    return about | {"picture": base64.b64encode(picture).decode()}


def run(p: Params, threads: int) -> Members:
    provenance = p.provenance
    experiments = [Evaluated(e.name, e.evaluated, title=e.title) for e in p.experiments]
    claims = pd.DataFrame(read_arrays(p.claims, "claims"))
    figures = [_figure(bundle) for bundle in p.figures]
    headline = findings.headline(experiments, claims) | {"seed": str(provenance["config"]["seed"])}
    verdicts = claims.to_dict("records")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(p.templates),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"number": number, "estimate": estimate}
    page = environment.get_template("report.html").render(
        headline=headline,
        claims=verdicts,
        answers=[advice.answer(each) for each in experiments if each.about["kind"] in advice.REAL],
        figures=figures,
        provenance=provenance,
        config=json.dumps(provenance["config"], indent=2, sort_keys=True, ensure_ascii=False),
    )
    yield "files/report.html", page.encode()
    drawn = [row for figure in figures for row in figure["slopes"]]
    slopes = drawn or [row for e in experiments for row in e.table("slopes").to_dict("records")]
    yield "files/tables/slopes.tex", manuscript.slopes_table(slopes)
    yield "files/tables/claims.tex", manuscript.claims_table(verdicts)
    yield "files/tables/numbers.tex", manuscript.macros(headline, verdicts, figures)
    yield "files/provenance.json", json.dumps(provenance, indent=1, sort_keys=True).encode()
