import pandas as pd
from htl_stability.report.figures.negative_transfer import caption


def said(**tasks):
    """The caption, given each task's gains in per cent for Algorithm 1 and the weighted method."""
    rows = [
        {"experiment": name, "title": name, "series": series, "y": y, "y_se": 1}
        for name, gains in tasks.items()
        for series, y in zip(("htl", "weighted"), gains, strict=True)
    ]
    return caption(pd.DataFrame(rows)).filled()


def test_weighting_is_said_to_cut_a_loss_only_where_it_does():
    both = said(a=(-60, -12), b=(-15, -25))
    assert both.point.endswith("there weighting the source cuts that to 12%.")
    assert "25%, more than Algorithm 1 there." in both.text
    assert "more than" not in said(a=(-60, -12), b=(-30, -25)).text
    assert "cuts" not in said(b=(-15, -25)).point
