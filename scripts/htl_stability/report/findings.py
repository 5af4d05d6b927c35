"""What the report says of the theory. Every sentence is chosen from the verdicts and the tables."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from htl_stability.cache.evaluated import Evaluated
from htl_stability.report.figures.content import UNDEFINED, Drawn
from htl_stability.report.formats import number
from htl_stability.theory.names import QUANTITIES, THEORIES

FAULTY_STEP = "claimed.pointwise"
WITHDRAWN = ("claimed.theorem3", "claimed.theorem2", "claimed.eq6")
SHARPENED = ("sharp.loo_risk", "sharp.shift", "sharp.gamma", "sharp.moment")
TECHNICALITIES = {
    "erratum.lemma2_strict": "Lemma 2 says “less than 1” where it needs only “at most 1”",
    "erratum.theorem1_large_lambda": "Theorem 1 omits that λ must stay bounded",
}
"""Statements of the erratum that are false as printed, and whose repair changes nothing."""


class Finding(NamedTuple):
    text: str
    anchor: str
    """The id of the evidence in the report."""


def headline(experiments: Sequence[Evaluated], claims: pd.DataFrame) -> dict[str, str]:
    cells = pd.concat([experiment.cells for experiment in experiments])
    counts = {"claims": len(claims), "cells": len(cells), "experiments": len(experiments)}
    counts |= {v: (claims["verdict"] == v).sum() for v in ("refuted", "consistent", "inapplicable")}
    numbers = {name: f"{count:,}" for name, count in counts.items()}
    # The cells in which all three bounds apply, and the theory's usual range of λ.
    shared = cells[
        cells["rate_moment_claimed"].notna() & (cells["moment"] > 0) & (cells["gamma"] > 0)
    ]
    numbers["compared_cells"] = f"{len(shared):,}"
    for quantity, theory in itertools.product(QUANTITIES, THEORIES):
        ratios = shared[f"{quantity}_{theory}"] / shared[quantity]
        numbers[f"median_{quantity}_{theory}"] = number(ratios.median(), 2)
    return numbers


@dataclass(frozen=True)
class Findings:
    claims: pd.DataFrame
    figures: Sequence[Drawn]
    headline: dict[str, str]

    def opening(self) -> str:
        """What became of the 2013 paper's claim, in two sentences. The terminal ends with it."""
        step, withdrawn = self._verdict(FAULTY_STEP), self._verdict(*WITHDRAWN)
        first = {
            "refuted": "The 2013 proof's faulty step is indeed false",
            "consistent": "No case here breaks the 2013 proof's faulty step",
        }.get(step, "This study does not test the 2013 proof's faulty step")
        if withdrawn == "refuted":
            return f"{first}. A bound that the erratum withdrew is refuted."
        if self._verdict(*SHARPENED) == "refuted":
            return f"{first}. The sharpened bound, meant to restore the claimed rate, is refuted."
        rate = "the claimed rate"
        if withdrawn == "consistent":
            first += f", {'but' if step == 'refuted' else 'and'} {rate} survives every test"
            rate = "that rate"
        return f"{first}. A sharpened proof, not peer reviewed, restores {rate} for 1/m ≤ λ ≤ 1."

    def in_practice(self) -> str:
        """How far the bounds are from V where they would be used; empty if none applies there."""
        numbers = self._summary()
        if numbers["best"] == UNDEFINED:
            return ""
        text = "On {data}, the best of these bounds is typically {median_best} times V"
        if numbers["empirical"] != UNDEFINED:
            text += ", while V̂, computed from the sample itself, averages {empirical} times V"
        return text.format(**numbers) + "."

    def ranked(self) -> list[Finding]:
        """The most important first."""
        return [*self._surprises(), *self._rates(), *self._tightness(), *self._small_print()]

    def _verdict(self, *ids: str) -> str:
        """Refuted if any of these is, or else consistent if any was tried."""
        verdicts = set(self.claims.loc[self.claims["id"].isin(ids), "verdict"])
        return next((v for v in ("refuted", "consistent") if v in verdicts), "inapplicable")

    def _summary(self) -> dict[str, str]:
        return next(figure.numbers for figure in self.figures if figure.kind == "summary")

    def _figure(self, kind: str, otherwise: str = "verdicts") -> str:
        return next((f"figure-{f.name}" for f in self.figures if f.kind == kind), otherwise)

    def _surprises(self) -> Iterator[Finding]:
        """Refutations that the papers do not lead one to expect, and the user's conjectures."""
        for claim in self.claims.to_dict("records"):
            anchor = f"claim-{claim['id']}"
            if claim["id"].startswith("conjecture."):
                name = claim["id"].removeprefix("conjecture.")
                yield Finding(f"Your conjecture {name} came out {claim['verdict']}.", anchor)
            elif claim["verdict"] == "refuted" and claim["id"] not in (
                FAULTY_STEP,
                *TECHNICALITIES,
            ):
                yield Finding(f"This study refutes “{claim['statement']}”.", anchor)

    def _rates(self) -> Iterator[Finding]:
        numbers = self._summary()
        if self._verdict(*WITHDRAWN) == "consistent":
            text = "No case exceeds a bound that the erratum withdrew"
            if self._verdict(*SHARPENED) == "consistent":
                text += ", or the sharpened bound, which implies the withdrawn rate"
            yield Finding(f"{text}.", f"claim-{WITHDRAWN[0]}")
        if self._verdict(FAULTY_STEP) == "refuted":
            yield Finding(
                "The faulty step, which takes a fact about a training point to hold at a fresh "
                "one, has counterexamples.",
                self._figure("pointwise_error", f"claim-{FAULTY_STEP}"),
            )
        if numbers["gamma_attains"] != UNDEFINED:
            yield Finding(
                "On the sphere, built as its hardest case, γ has exponent "
                f"{numbers['gamma_attains']} in λ, near the sharpened rate's −0.5 and far from "
                "the erratum's −1.5.",
                self._figure("summary"),
            )
        if numbers["beta_attains"] != UNDEFINED:
            yield Finding(
                "The erratum's exponent does appear in the worst case over samples, uniform "
                f"stability, where an exact construction reaches {numbers['beta_attains']}.",
                self._figure("uniform_stability", self._figure("summary")),
            )

    def _tightness(self) -> Iterator[Finding]:
        numbers = self._summary()
        if numbers["best"] != UNDEFINED:
            text = "At the best λ on {data}, the smallest of the theories' bounds is {best} times V"
            if numbers["empirical"] != UNDEFINED:
                text += ", and the mean of V̂ is {empirical} times V"
            anchor = self._figure("tightness", self._figure("summary"))
            yield Finding(text.format(**numbers) + ".", anchor)
        if self.headline["compared_cells"] != "0":
            text = (
                "Where all three rates apply, the median bound on V is {median_moment_claimed} "
                "times the measurement as claimed, {median_moment_corrected} times as corrected "
                "(a worse rate, with smaller constants) and {median_moment_sharp} times as "
                "sharpened."
            )
            anchor = self._figure("against_m", self._figure("overview"))
            yield Finding(text.format(**self.headline), anchor)

    def _small_print(self) -> Iterator[Finding]:
        slips = {id_: s for id_, s in TECHNICALITIES.items() if self._verdict(id_) == "refuted"}
        text = "Of {claims} statements on trial, {refuted} came out refuted".format(**self.headline)
        if slips:
            count = "one is a technicality" if len(slips) == 1 else "two are technicalities"
            text += f", of which {count} in the erratum: {', and '.join(slips.values())}"
        yield Finding(f"{text}.", "verdicts")
