"""The figures of V̂ and of the intervals: on made-up cells, and on the quick study's tables."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from htl_stability import Population
from htl_stability.engine.coverage import Intervals
from htl_stability.estimates.coverage import NAMES, exact_columns
from htl_stability.populations.synthetic.linear import Linear
from htl_stability.report.figures import intervals, tightness
from htl_stability.report.figures.canvas import Canvas
from htl_stability.report.figures.content import Sources

pytestmark = pytest.mark.filterwarnings("error")


def shown(kind, **changes):
    """At both m the second λ has the lower risk, and the first has numbers that must not show."""
    cells = pd.DataFrame({"m": [10, 10, 400, 400], "lambda": [0.1, 1] * 2, "risk": [2, 1] * 2})
    best = {
        "moment": [2, 1],
        "moment_empirical": [2.6, 1.05],
        "moment_claimed": [np.nan, 1e5],
        "moment_corrected": [2e4, 1e3],
        "moment_sharp": [400, 1e6],
        "coverage": [0.88, 0.92],
        "wald_coverage": [0.6, 0.8],
        "picked_coverage": [0.85, np.nan],
    }
    cells = cells.assign(**dict.fromkeys(NAMES, 0.5), **{f"{name}_se": 0.0 for name in NAMES})
    cells = cells.assign(**{name: [0.123, a, 0.123, b] for name, (a, b) in best.items()})
    cells = cells.assign(moment_se=0.0, clip_rule="none", setting="", delta=0.1, dimension=10)
    cells = cells.assign(coverage_replicates=320).assign(**changes)
    table = kind.tabulate(Sources([SimpleNamespace(name="x", title="A task", cells=cells)], None))
    kind.draw(table, Canvas(3.25, 0.25, 8)).draw_without_rendering()
    return kind.caption(table).filled()


def test_each_bound_is_held_against_v_at_the_best_lambda():
    caption = shown(tightness)
    assert "V̂ is 1.05 to 1.3 times V" in caption.point
    assert "other bounds 200 to 1,000 times" in caption.point


def test_coverage_is_that_at_the_best_lambda_and_the_study_s_level():
    caption = shown(intervals)
    assert "the 90% interval" in caption.point
    assert "90% of the time and Wald's 70%; at worst, 88% and 60%" in caption.point
    assert caption.numbers["picked_lowest"] == "85%"


def test_a_perfect_source_gets_figures_that_claim_nothing():
    assert "The measured V is 0" in shown(tightness, moment=0.0).point
    zeros = {name: 0.0 for name in NAMES if name.endswith("width")}
    assert shown(intervals, **zeros).numbers["ours_width"] == "0"


def test_every_cell_of_a_study_has_the_bound_s_mean_and_a_coverage(quick):
    table = quick.table("measurements")
    assert table["coverage"].between(0.5, 1).all()
    assert (table["moment_averaged"].notna() == table["exact"]).all()
    drawn = table[~table["exact"]]
    assert (drawn["moment_empirical"] / drawn["moment"]).between(0.7, 2).all()
    assert drawn["coverage_se"].between(1e-4, 0.03).all()

    population = Population(*Linear(points=4, dimension=2).build())
    observer = Intervals(population, np.array([population.residual_bound, np.inf]), 0.95)
    expected = exact_columns(observer, 3, np.array([0.1, 1]))
    for name in ("moment_empirical", "moment_averaged", "coverage"):
        found = table.query("experiment == 'tiny'")[name]
        np.testing.assert_allclose(found, expected[name].ravel(), 1e-10)
