"""Gaps, dates, amounts, classes, sources and groups become the right numbers."""

from datetime import date

import numpy as np
import pytest
from htl_stability.errors import InputError


def column(*cells):
    return "x;y¦" + "¦".join(f"{cell};{3**i}" for i, cell in enumerate(cells))


def test_a_gap_is_filled_with_the_median_and_flagged_and_in_text_it_is_a_level(load):
    data = load("x,c,y¦1,b,1¦,NA,2¦2,a,3¦?,,4¦9,b,5¦#DIV/0!,a,7")
    assert data.task.feature_names == ["x", "x is missing", "c = (missing)", "c = a", "c = b"]
    assert data.task.features.T.tolist()[:3] == [
        [1, 2, 2, 2, 9, 2],
        [0, 1, 0, 1, 0, 1],
        [0, 1, 0, 1, 0, 0],
    ]
    assert "3 gaps (error cells such as #DIV/0!: 1) filled" in data.columns[0].treatment


def test_a_row_without_a_target_is_counted_and_shapes_no_feature(load):
    labelled = "x,c,w,y¦1,a,1,1¦,b,1,2¦3,a,2,4"
    data = load(labelled + "¦100,z,,¦7,a,,NA", weight="w")
    np.testing.assert_array_equal(data.x, load(labelled, weight="w").x)
    assert "2 rows with no target" in data.description
    assert (
        load(labelled + "¦,z,1,", weight="w").columns[:2] == load(labelled, weight="w").columns[:2]
    )


@pytest.mark.parametrize(
    "cells",
    [
        ("2024-03-01", "2023-12-25"),
        ("2024/3/1", "2023/12/25"),
        ("01.03.2024", "25.12.2023"),
        ("3/1/2024", "12/25/2023"),
        ("1/3/24", "25/12/23"),
        ("01-Mar-24", "25-Dec-23"),
        ("01MAR2024", "25DEC2023"),
        ("1. March 2024", "25. December 2023"),
        ("Friday, March 1st, 2024", "Mon Dec 25 2023"),
        ("2024-03-01T02:00:00+02:00", "2023-12-25T00:00:00.000Z"),
        ("3/1/2024 12:00 AM", "12/25/2023 0:00"),
    ],
)
def test_dates_are_days_since_1970(load, cells):
    task = load(column(*cells)).task
    days = [(day - date(1970, 1, 1)).days for day in (date(2024, 3, 1), date(2023, 12, 25))]
    assert (task.features[:, 0].tolist(), task.dates.tolist(), task.date_name) == (days, days, "x")


@pytest.mark.parametrize(
    ("cells", "settings", "values"),
    [
        (("01/02/1970", "01/03/1970"), {"date_order": "dmy"}, [31, 59]),
        (("01/02/1970", "01/03/1970"), {"date_order": "mdy"}, [1, 2]),
        (("01/02/1970", "13/01/1970"), {"date_order": "mdy"}, [31, 12]),
        (("01/01/1970", "02/02/1970"), {}, [0, 32]),
        (("05/01/02", "04/01/02"), {"date_order": "ymd"}, [12785, 12419]),
        (("1970-02", "1971-01"), {}, [31, 365]),
        (("Feb-70", "Jan-71"), {}, [31, 365]),
        (("1970-01-02 18:00", "1970-01-01 6:00 PM"), {}, [1.75, 0.75]),
        (("1-Mar", "29-Feb"), {}, [60, 59]),
        (("9:30", "25:00"), {}, [34200, 90000]),
        (("1:30 PM", "12:00:05 am"), {}, [48600, 5]),
        (("1:30.5", "75:00.0"), {}, [90.5, 4500]),
        (("1 days 00:00:01", "0:01:00"), {}, [86401, 60]),
        (("-1 day, 23:00:00", "-1 days +23:59:00", "-0:00:30"), {}, [-3600, -60, -30]),
        (("1600-01-01", "9999-12-31"), {}, [-135140, 2932896]),
        (("0:00:01", "0:00:00.000000500", "0:00:02"), {}, [1, 5e-7, 2]),
        (("1970-01-01 06:00 EST", "1970-01-01 12:00:00.000000000"), {}, [0.25, 0.5]),
        (("1h 30m", "2 min"), {}, [5400, 120]),
        (("PT1H", "P1DT2S"), {}, [3600, 86402]),
        (("$1,250.50", "-$3", "($4)", "$-5"), {}, [1250.5, -3, -4, -5]),
        (("1.250,5 €", "3\u00a0€"), {}, [1250.5, 3]),
        (("R$ 1,00", "R$ 8,50"), {}, [1, 8.5]),
        (("12.5%", "-50 %"), {}, [0.125, -0.5]),
    ],
)
def test_times_and_amounts_are_numbers(load, cells, settings, values):
    assert load(column(*cells), **settings).task.features[:, 0].tolist() == values


def test_dollars_in_a_comma_separated_file_group_their_thousands(load):
    assert load('y¦$950¦"$1,200"', separator=",").y.tolist() == [950, 1200]


@pytest.mark.parametrize(
    "cells",
    [
        ("3 kg", "5 kg"),
        ("$", "$$"),
        ("10-14", "15-19"),
        ("Jan", "Feb"),
        ("$1-$5", "$5-$9"),
        ("4", "f", "r"),
        ("1.2.3", "1.2.4"),
    ],
)
def test_other_text_stays_text(load, cells):
    assert load(column(*cells * 2)).columns[0].treatment == f"one-hot, {len(cells)} levels"


@pytest.mark.parametrize(
    ("cells", "settings", "classes"),
    [
        (("yes", "no"), {}, ("no", "yes", 0, 1)),
        (("default", "no default"), {}, ("no default", "default", 0, 1)),
        (("dog", "cat"), {}, ("cat", "dog", 0, 1)),
        (("cat", "dog"), {"positive": "cat"}, ("dog", "cat", 0, 1)),
        (("TRUE", "FALSE"), {}, ("FALSE", "TRUE", 0, 1)),
        (("1", "-1"), {}, ("-1", "1", -1, 1)),
    ],
)
def test_a_target_with_two_values_has_a_positive_class(load, cells, settings, classes):
    task = load("f,y¦{0},{0}¦{1},{1}¦{1},{0}".format(*cells), source="f", **settings).task
    low, high = classes[2:]
    assert task.classes == classes
    assert task.y.tolist() == [high, low, high]
    assert task.sources[:, 0].tolist() == [high, low, low]


def test_probabilities_beside_signs_are_mapped_onto_them(load):
    text = "p,score,y¦0.75,0.5,1¦0,-0.25,-1¦0.5,0,1"
    data = load(text, source=["p", "score"])
    assert data.task.sources.T.tolist() == [[0.5, -1, 0], [0.5, -0.25, 0]]
    assert data.source.tolist() == [0.5, -1, 0]
    assert "probabilities" in data.description
    assert (data.task.source_names, data.task.feature_names) == (["p", "score"], [])
    assert load(text, source="p", probabilities=False).source.tolist() == [0.75, 0, 0.5]
    with pytest.raises(InputError, match=r"row 3, column 'score': '-0\.25' is no probability"):
        load(text, source="score", probabilities=True)


def test_a_group_is_no_feature_and_a_gap_in_it_stands_alone(load):
    task = load("g,x,y¦ann,1,1¦,2,2¦bob,4,3¦ann,3,5¦,7,4", group="g").task
    assert (task.groups.tolist(), task.feature_names) == ([0, 1, 2, 0, 3], ["x"])
