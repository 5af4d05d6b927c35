"""Compose the one-page report, the provenance and the macros for a manuscript."""

import base64
import json
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from htl_stability import findings
from htl_stability.arrays import read_arrays
from htl_stability.evaluated import Evaluated
from htl_stability.formats import estimate, latex, number
from htl_stability.plan.job import Job
from htl_stability.storage import Members, read_json, read_members

MACROS = r"""% \htl{KEY} prints a number of this study, and is an error if there is no such number.
\newcommand{\htl}[1]{\ifcsname htl:\detokenize{#1}\endcsname\csname htl:\detokenize{#1}\endcsname
  \else\errmessage{numbers.tex has no \detokenize{#1}}\fi}
\newcommand{\htldefine}[2]{\expandafter\def\csname htl:\detokenize{#1}\endcsname{#2}}
"""


def _figure(bundle: str) -> dict[str, Any]:
    about = read_json(bundle, "about")
    picture = read_members(bundle, f"files/figures/{about['name']}.png")[""]
    return about | {"picture": base64.b64encode(picture).decode()}


def _macros(headline: dict[str, str], claims: pd.DataFrame, figures: list[dict[str, Any]]) -> bytes:
    numbers = dict(headline)
    for claim in claims.to_dict("records"):
        numbers[f"{claim['id']}/verdict"] = claim["verdict"]
        numbers[f"{claim['id']}/ratio"] = estimate(claim["worst_ratio"], claim["worst_ratio_se"])
    for figure in figures:
        numbers |= {f"{figure['name']}/{key}": value for key, value in figure["numbers"].items()}
    lines = [rf"\htldefine{{{key}}}{{{latex(value)}}}" + "\n" for key, value in numbers.items()]
    return (MACROS + "".join(lines)).encode()


def run(job: Job) -> Members:
    provenance = job.settings["provenance"]
    experiments = list(map(Evaluated, job.settings["experiments"], job.inputs["evaluated"]))
    claims = pd.DataFrame(read_arrays(job.input("claims"), "claims"))
    figures = [_figure(bundle) for bundle in job.inputs["figures"]]
    headline = findings.headline(experiments, claims) | {"seed": str(provenance["config"]["seed"])}
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals |= {"number": number, "estimate": estimate}
    page = environment.from_string(Path(job.settings["template"]).read_text("utf-8")).render(
        headline=headline,
        claims=claims.to_dict("records"),
        answers=[
            findings.answer(each) for each in experiments if each.about["kind"] in findings.REAL
        ],
        figures=figures,
        provenance=provenance,
        config=json.dumps(provenance["config"], indent=2, sort_keys=True, ensure_ascii=False),
    )
    yield "files/report.html", page.encode()
    yield "files/tables/numbers.tex", _macros(headline, claims, figures)
    yield "files/provenance.json", json.dumps(provenance, indent=1, sort_keys=True).encode()
