"""What figures say and mark, on made-up cells whose shapes are known."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from htl_stability.bounds import BOUNDS
from htl_stability.estimates.slopes import fit_slopes
from htl_stability.report.figures import against_m, sweep
from htl_stability.report.figures.canvas import Canvas
from htl_stability.report.figures.content import Caption, Sources, conditions
from htl_stability.report.figures.style import UNRESOLVED
from htl_stability.report.page import doubtful_cells
from htl_stability.theory.rates import RATES
from htl_stability.theory.setting import Setting

M = np.array([100, 1000, 10_000, 100_000])


def experiment(gamma=1 / M, lam=0.5, **columns):
    cells = pd.DataFrame({"m": M, "lambda": lam, "gamma": gamma, "moment": 1 / M})
    cells = cells.assign(clip=1.0, clip_rule="auto", setting="", source_risk=0.1, residual_bound=1)
    cells = cells.assign(gamma_se=0.0, moment_se=0.0, exact=False, replicates=500, fell_short=False)
    cells = cells.assign(moment_empirical=1.2 / M, moment_empirical_se=0, moment_predicted=0.9 / M)
    cells = cells.assign(gamma_unresolved=False, moment_unresolved=False).assign(**columns)
    s = Setting.of(cells)
    cells = cells.assign(**{name: bound(s) for name, bound in BOUNDS.items()})
    cells = cells.assign(**{f"rate_{name}": rate(s) for name, rate in RATES.items()})
    jackknife = {f"{name}_jackknife": cells[[name]].to_numpy() for name in ("gamma", "moment")}
    slopes = fit_slopes(cells, [], jackknife)
    about = {"conjectures": [], "description": "Made up."}
    return SimpleNamespace(
        name="x", title="A task", cells=cells, about=about, held={}, table=lambda _: slopes
    )


def drawn(made):
    table = against_m.tabulate(Sources([made], None))
    return against_m.draw(table, Canvas(3.25, 0.25, 8)), against_m.caption(table).filled()


def line(axes, label):
    (found,) = [each for each in axes.lines if each.get_label() == label]
    return found


def test_a_straight_curve_gets_one_slope_and_its_estimates_a_panel_of_ratios():
    figure, caption = drawn(experiment())
    assert "both fall as 1/m" in caption.point
    assert figure.axes[0].get_title().endswith("slope −1.00")
    assert [each.get_ydata()[0] for each in figure.axes[2].lines] == pytest.approx([1.2, 0.9, 1])
    assert ["mean of V̂", "1.2"] in caption.table
    assert figure.get_supxlabel().split() == sweep.WHY_LOWER.split()


def test_a_bent_curve_gets_none_although_its_fit_is_the_theory_s():
    figure, caption = drawn(experiment(gamma=[1e-2, 1e-4, 1e-5, 1e-5]))
    assert caption.numbers["gamma_slope"] == "−1.00"
    assert "no single exponent" in caption.point
    assert figure.axes[0].get_title().endswith("local slope −2.00 to 0.00")


def test_an_unresolved_point_is_ringed_and_named_with_those_that_fell_short():
    flags = {"gamma_unresolved": M == 1000, "fell_short": M == 100}
    made = experiment(**flags, replicates=[256, 256, 512, 4096])
    figure, _ = drawn(made)
    assert list(line(figure.axes[0], UNRESOLVED["label"]).get_xdata()) == [1000]
    assert [cell["m"] for cell in doubtful_cells([made])] == [100, 1000]
    assert conditions(made, pd.DataFrame()) == "A task: 256 to 4,096 replicates. Made up."
    own = pd.DataFrame({"experiment": ["x", "x", "y"], "replicates": [0, 200, 9]})
    assert conditions(made, own) == "A task: 200 replicates. Made up."


def test_a_new_bound_is_drawn_and_tabled_from_its_line_in_the_list(monkeypatch):
    monkeypatch.setitem(BOUNDS, "moment_toy", lambda s: 7 / s.m)
    figure, caption = drawn(experiment())
    np.testing.assert_allclose(line(figure.axes[1], "toy").get_ydata(), 7 / M)
    assert ["toy bound on V", "7"] in caption.table


def test_the_corrected_bound_is_half_the_claimed_until_the_clip_binds_as_the_footnote_says():
    s = Setting(m=10**9, lam=[1, 0.1, 0.01, 0.001], clip=1, source_risk=0.1, residual_bound=1)
    ratios = BOUNDS["gamma_corrected"](s) / BOUNDS["gamma_claimed"](s)
    assert ratios[:2] == pytest.approx(0.5, rel=1e-6)
    assert 1 < ratios[2] < ratios[3] / 3


def test_a_caption_drops_what_lacks_its_number_and_keeps_a_user_s_braces():
    numbers = {"a": "1", "b": "not defined"}
    table = [["what", "value"], ["first", "{a}"], ["second", "{b}"]]
    caption = Caption("On {mine} it is {a}.", "It is {b}. It is {a}.", numbers, table).filled()
    assert caption == ("On {mine} it is 1.", "It is 1.", numbers, [table[0], ["first", "1"]])
