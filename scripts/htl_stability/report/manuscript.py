"""The LaTeX files, so that a manuscript never holds a typed number. They need no package."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from htl_stability.report.formats import clip_name, estimate, latex, number
from htl_stability.theory.names import THEORIES

Row = Mapping[Any, Any]
SYMBOLS = {"gamma": "γ", "moment": "V", "m": "m", "lambda": "λ", "source_risk": "R′"}
MACROS = r"""% \htl{KEY} prints a number of this study, and is an error if there is no such number.
\newcommand{\htl}[1]{\ifcsname htl:\detokenize{#1}\endcsname\csname htl:\detokenize{#1}\endcsname
  \else\errmessage{numbers.tex has no \detokenize{#1}}\fi}
\newcommand{\htldefine}[2]{\expandafter\def\csname htl:\detokenize{#1}\endcsname{#2}}
"""


def _tabular(alignment: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    head, *body = (" & ".join(map(latex, row)) + r" \\" for row in (header, *rows))
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", head, r"\hline", *body, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}", ""]).encode()


def _ratio(claim: Row) -> str:
    return estimate(claim["worst_ratio"], claim["worst_ratio_se"])


def claims_table(claims: Iterable[Row]) -> bytes:
    rows = [(c["id"], c["verdict"], f"{c['cases']:,}", _ratio(c), c["evidence"]) for c in claims]
    return _tabular("llrrl", ("claim", "verdict", "cases", "worst ratio", "evidence"), rows)


def slopes_table(slopes: Iterable[Row]) -> bytes:
    rows = [
        (
            f"{row['experiment']} {row['setting']}".strip(),
            f"{SYMBOLS[row['quantity']]} in {SYMBOLS[row['against']]}",
            *(number(row["m"], 8), number(row["lambda"]), clip_name(row["clip_rule"])),
            estimate(row["slope"], row["slope_se"]),
            *(number(round(row[theory], 2)) for theory in THEORIES),
        )
        for row in slopes
    ]
    header = (
        "experiment",
        "exponent",
        "m",
        "λ",
        "C",
        "fitted",
        "claimed",
        "corrected",
        "sharpened",
    )
    return _tabular("llrrrrrrr", header, rows)


def macros(headline: Mapping[str, str], claims: Iterable[Row], figures: Iterable[Row]) -> bytes:
    numbers = dict(headline)
    for claim in claims:
        numbers |= {
            f"{claim['id']}/verdict": claim["verdict"],
            f"{claim['id']}/ratio": _ratio(claim),
        }
    for figure in figures:
        numbers |= {f"{figure['name']}/{key}": value for key, value in figure["numbers"].items()}
    lines = [rf"\htldefine{{{key}}}{{{latex(value)}}}" + "\n" for key, value in numbers.items()]
    return (MACROS + "".join(lines)).encode()
