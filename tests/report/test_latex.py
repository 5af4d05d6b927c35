import pytest
from htl_stability.report.formats import brief, exponent
from htl_stability.report.latex import formula, latex
from htl_stability.report.manuscript import worst_ratio
from htl_stability.report.page import scripts
from htl_stability.trial.claims import CLAIMS


def dollars(text):
    return text.replace(r"\ensuremath", "$")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("R^loo ≤ V̂", r"${R}${^{\mathrm{loo}}} ${\leq} ${\hat{V}}"),
        ("e_i/λ^1.5", r"${e}${_{i}}/${\lambda}${^{\mathrm{1.5}}}"),
        ("at a fresh z, it's no_name", r"at a fresh ${z}, it's no\_name"),
        ("2×10⁻¹²", r"2${\times}10${^{-12}}"),
    ],
)
def test_a_statement_is_set_as_mathematics(text, expected):
    assert dollars(formula(text)) == expected


def test_a_user_s_words_are_not():
    assert latex(r"x_1^2 $5 & \end") == r"x\_1\textasciicircum{}2 \$5 \& \textbackslash{}end"


def test_the_page_raises_powers_and_lowers_indices_but_runs_no_markup():
    assert scripts("<b>f_{S∖i}^1.5 no_name") == "&lt;b&gt;f<sub>S∖i</sub><sup>1.5</sup> no_name"


def test_every_symbol_of_every_claim_has_a_translation():
    assert not [c.id for c in CLAIMS if not formula(c.statement + c.conditions).isascii()]


def test_no_more_digits_are_printed_than_a_reader_can_use():
    assert [exponent(-0.99922, 0.00025), exponent(-0.001), exponent(2.071, 0.153)] == [
        "−1.00",
        "0.00",
        "2.07 ± 0.15",
    ]
    assert [brief(8234.2, 5.7), brief(1.23, 0.11)] == ["8,230", "1.23 ± 0.11"]


def test_a_ratio_near_one_shows_its_side():
    ratios = [worst_ratio({"worst_ratio": r, "worst_ratio_se": 0}) for r in (0.9998, 1.002, 0.4985)]
    assert ratios == ["0.9998", "1.002", "0.498"]
