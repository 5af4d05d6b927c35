"""The report's sentences follow the verdicts."""

import pandas as pd
import pytest
from htl_stability.report.figures.content import UNDEFINED, Drawn
from htl_stability.report.findings import (
    FAULTY_STEP,
    SHARPENED,
    TECHNICALITIES,
    WITHDRAWN,
    Findings,
)
from htl_stability.trial.claims import CLAIMS

EXPECTED = dict.fromkeys([FAULTY_STEP, *TECHNICALITIES], "refuted")


def findings(verdicts=EXPECTED, **summary):
    verdicts = {claim.id: "consistent" for claim in CLAIMS} | verdicts
    claims = pd.DataFrame(
        {"id": id_, "verdict": verdict, "statement": f"statement of {id_}"}
        for id_, verdict in verdicts.items()
    )
    keys = ("best", "median_best", "empirical", "gamma_attains", "beta_attains")
    numbers = dict.fromkeys(keys, UNDEFINED) | {"data": "real data"} | summary
    figure = Drawn("00_summary", "summary", "", "", numbers, [], [], 1, [])
    return Findings(claims, [figure], {"claims": "9", "refuted": "3", "compared_cells": "0"})


def everything(found):
    return " ".join([found.opening(), found.in_practice(), *(f.text for f in found.ranked())])


def test_the_claims_that_the_findings_name_are_on_trial():
    assert {*EXPECTED, *WITHDRAWN, *SHARPENED} <= {claim.id for claim in CLAIMS}


def test_the_expected_verdicts_restore_the_rate_and_name_two_technicalities():
    text = everything(findings())
    for words in ("indeed false", "survives every test", "restores", "two are technicalities"):
        assert words in text
    assert "This study refutes" not in text


@pytest.mark.parametrize("claim", ["sharp.moment", "claimed.theorem2"])
def test_a_surprising_refutation_comes_first_and_withdraws_the_good_news(claim):
    found = findings(EXPECTED | {claim: "refuted"})
    assert found.ranked()[0] == (f"This study refutes “statement of {claim}”.", f"claim-{claim}")
    assert "is refuted" in found.opening()
    assert "restores" not in everything(found)
    assert "implies" not in everything(found)


def test_what_was_not_tested_is_not_said_to_survive():
    text = everything(findings(dict.fromkeys([FAULTY_STEP, *WITHDRAWN], "inapplicable")))
    assert "does not test" in text
    for words in ("survives", "No case exceeds", "counterexamples", "technicalit"):
        assert words not in text


def test_measurements_are_quoted_only_if_the_study_has_them():
    assert "sphere" not in everything(findings())
    assert "times V" not in everything(findings())
    text = everything(findings(gamma_attains="−0.46", best="5 to 9", median_best="7"))
    assert "sphere" in text
    assert "typically 7 times V." in text
    assert UNDEFINED not in text
