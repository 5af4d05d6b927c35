"""The report: one page of HTML, from the templates in workflow/report."""

import base64
import html
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import jinja2
import pandas as pd

from htl_stability.cache.evaluated import Evaluated
from htl_stability.report.findings import Findings
from htl_stability.report.formats import brief, clip_name, estimate, number
from htl_stability.report.latex import INDEX, POWER
from htl_stability.report.manuscript import by_source, worst_ratio
from htl_stability.theory.names import QUANTITIES, THEORIES


def scripts(statement: str) -> str:
    """A statement as HTML, with its powers raised and its indices lowered."""
    raised = re.sub(POWER, r"<sup>\g<power></sup>", html.escape(statement))
    return re.sub(INDEX, lambda match: f"<sub>{match['index'].strip('{}')}</sub>", raised)


def doubtful_cells(experiments: Sequence[Evaluated]) -> list[dict[Any, Any]]:
    """The cells that fell short of the precision asked for, or whose γ or V is unresolved."""
    cells = pd.concat([each.cells.assign(title=each.title) for each in experiments])
    flags = cells[["fell_short", *(f"{quantity}_unresolved" for quantity in QUANTITIES)]]
    return cells[flags.any(axis=1).to_numpy()].to_dict("records")


def render(
    templates: str,
    findings: Findings,
    *,
    experiments: Sequence[Evaluated],
    answers: Sequence[Any],
    pictures: Mapping[str, bytes],
    provenance: Mapping[str, Any],
) -> str:
    """`answers` say whether transfer helps on each real task. `pictures` are PNGs by name."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    formats = (brief, clip_name, estimate, number, scripts, worst_ratio)
    environment.globals |= {function.__name__: function for function in formats}
    environment.globals["theories"] = THEORIES
    environment.globals["picture"] = lambda name: base64.b64encode(pictures[name]).decode()
    return environment.get_template("report.html").render(
        findings=findings,
        sources=by_source(findings.claims.to_dict("records")),
        answers=answers,
        titles={each.name: each.title for each in experiments},
        doubtful=doubtful_cells(experiments),
        provenance=provenance,
        config=json.dumps(provenance["config"], indent=2, sort_keys=True, ensure_ascii=False),
    )
