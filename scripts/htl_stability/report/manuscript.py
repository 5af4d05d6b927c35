"""The LaTeX files, so that a manuscript never holds a typed number. They need no package."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from htl_stability.report.figures.content import Drawn
from htl_stability.report.formats import MISSING, brief, clip_name, exponent, number
from htl_stability.report.latex import formula, latex
from htl_stability.theory.names import THEORIES

Row = Mapping[Any, Any]
SYMBOLS = {"gamma": "γ", "moment": "V", "m": "m", "lambda": "λ", "source_risk": "R′"}
SOURCES = {
    "claimed": "The 2013 paper",
    "moment_lemma": "The 2013 paper",
    "erratum": "The erratum",
    "lecture": "The lecture",
    "sharp": "The sharpened proof",
    "empirical": "The bound from the sample",
    "conjecture": "Conjectures",
}
"""Whose claim it is, by the start of its id."""
NUMBERS = r"""% \htl{KEY} prints a number of this study, and is an error if there is no such number.
\newcommand{\htl}[1]{\ifcsname htl:\detokenize{#1}\endcsname\csname htl:\detokenize{#1}\endcsname
  \else\errmessage{numbers.tex has no \detokenize{#1}}\fi}
\newcommand{\htldefine}[2]{\expandafter\def\csname htl:\detokenize{#1}\endcsname{#2}}
"""
CAPTIONS = r"""% \htlcaption{NAME} is a figure's caption, \htltable{NAME} its further numbers, and
% \htlconditions{NAME} its experiments with their credits. An unknown name is an error.
\newcommand{\htlpart}[1]{\ifcsname htl-part:\detokenize{#1}\endcsname
  \csname htl-part:\detokenize{#1}\endcsname
  \else\errmessage{captions.tex has no \detokenize{#1}}\fi}
\newcommand{\htlpartdefine}[2]{\expandafter\def\csname htl-part:\detokenize{#1}\endcsname{#2}}
\newcommand{\htlcaption}[1]{\htlpart{#1/caption}}
\newcommand{\htlconditions}[1]{\htlpart{#1/conditions}}
\newcommand{\htltable}[1]{\htlpart{#1/table}}
"""


def by_source(claims: Iterable[Row]) -> dict[str, list[Row]]:
    """The claims under a heading for each source."""
    groups: dict[str, list[Row]] = {heading: [] for heading in SOURCES.values()}
    for claim in claims:
        start = claim["id"].partition(".")[0]
        groups.setdefault(SOURCES.get(start, start), []).append(claim)
    return {heading: rows for heading, rows in groups.items() if rows}


def worst_ratio(claim: Row) -> str:
    """Three digits, or more where three would hide on which side of 1 it lies."""
    ratio, error = claim["worst_ratio"], claim["worst_ratio_se"]
    return number(ratio, 5) if abs(ratio - 1) < 0.005 and not error else brief(ratio, error)


def _tabular(shares: Sequence[float], rows: Iterable[Sequence[str]], size: str) -> str:
    """A table as wide as the line, whose cells wrap. A row of one cell is a heading."""
    gap = 0.02
    widths = [share / sum(shares) * (0.995 - gap * (len(shares) - 1)) for share in shares]
    columns = rf"@{{\hspace{{{gap}\linewidth}}}}".join(f"p{{{w:.4f}\\linewidth}}" for w in widths)

    def line(row: Sequence[str]) -> str:
        if len(row) == 1:
            return rf"\hline\multicolumn{{{len(shares)}}}{{@{{}}l@{{}}}}{{\textbf{{{row[0]}}}}}\\"
        return " & ".join(rf"\raggedright\strut {cell}" for cell in row) + r"\tabularnewline"

    head, *body = map(line, rows)
    rule = [] if body and body[0].startswith(r"\hline") else [r"\hline"]
    start = rf"{{{size}\noindent\begin{{tabular}}{{@{{}}{columns}@{{}}}}"
    return "\n".join([start, r"\hline", head, *rule, *body, r"\hline", r"\end{tabular}}"])


def claims_table(claims: Iterable[Row]) -> str:
    rows = [["statement", "verdict", "worst ratio"]]
    for heading, group in by_source(claims).items():
        rows.append([latex(heading)])
        for claim in group:
            name, verdict = claim["id"].rpartition(".")[2], claim["verdict"]
            statement = rf"\hangindent=1em\textsf{{{latex(name)}}}: {formula(claim['statement'])}"
            if claim["conditions"] != "λ > 0":
                statement += f" [{formula(claim['conditions'])}]"
            verdict = rf"\textbf{{{verdict}}}" if verdict == "refuted" else verdict
            rows.append([statement, verdict, latex(worst_ratio(claim))])
    return _tabular((65, 18, 17), rows, r"\scriptsize") + "\n"


def _fitted(row: Row) -> str:
    if row["bends"]:
        return f"{exponent(row['local_low'])} to {exponent(row['local_high'])} (bends)"
    if row["unresolved"]:
        return f"{exponent(row['slope'])} (unresolved)"
    return exponent(row["slope"], row["slope_se"])


def slopes_table(slopes: Iterable[Row], titles: Mapping[str, str]) -> str:
    rows = [["experiment", "exponent", "$m$", r"$\lambda$", "$C$", "measured", *THEORIES.values()]]
    for row in slopes:
        held = number(row["m"], 8), number(row["lambda"]), clip_name(row["clip_rule"])
        rates = (MISSING if row["bends"] else exponent(row[theory]) for theory in THEORIES)
        rows.append(
            [
                latex(f"{titles[row['experiment']]} {row['setting']}".strip()),
                formula(f"{SYMBOLS[row['quantity']]} in {SYMBOLS[row['against']]}"),
                *map(latex, (*held, _fitted(row), *rates)),
            ]
        )
    return _tabular((24, 9, 8, 8, 6, 21, 8, 9, 10), rows, r"\footnotesize") + "\n"


def macros(headline: Mapping[str, str], claims: Iterable[Row], figures: Iterable[Drawn]) -> str:
    numbers = dict(headline)
    for claim in claims:
        numbers[f"{claim['id']}/verdict"] = claim["verdict"]
        numbers[f"{claim['id']}/ratio"] = worst_ratio(claim)
    for figure in figures:
        numbers |= {f"{figure.name}/{key}": value for key, value in figure.numbers.items()}
    lines = [rf"\htldefine{{{key}}}{{{latex(value)}}}" + "\n" for key, value in numbers.items()]
    return NUMBERS + "".join(lines)


def captions(figures: Iterable[Drawn]) -> str:
    lines = []
    for figure in figures:
        rows = [list(map(formula, row)) for row in figure.table]
        shares = [1.4, *itertools.repeat(1, len(rows[0]) - 1)] if rows else []
        parts = {
            "caption": rf"\textbf{{{formula(figure.point)}}} {formula(figure.text)}",
            "conditions": latex(" ".join(figure.conditions)),
            "table": _tabular(shares, rows, r"\footnotesize") if rows else "",
        }
        lines += [rf"\htlpartdefine{{{figure.name}/{k}}}{{{v}}}" + "\n" for k, v in parts.items()]
    return CAPTIONS + "".join(lines)
