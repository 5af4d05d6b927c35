"""How the columns of a user's table are treated, and what is refused."""

import numpy as np
import pytest
from htl_stability.errors import InputError
from htl_stability.populations.scaling import standard_scaling


def test_every_column_is_reported_with_its_treatment(load):
    data = load(
        ",house_id,x,c,k,note,w,f,y¦0,17,.5,a,1,?,1,2,3¦1,12,.25,b,1,,0,4,5¦2,40,2,c,1,x,2,6,7",
        source="f",
        weight="w",
        ignore=["note"],
    )
    assert data.columns == [
        ("(column 1)", "unused", "row index"),
        ("house_id", "unused", "row index"),
        ("x", "feature", "numeric"),
        ("c", "feature", "one-hot, 3 levels"),
        ("k", "unused", "constant, dropped"),
        ("note", "unused", "ignored"),
        ("w", "weight", "numeric"),
        ("f", "source", "numeric"),
        ("y", "target", "numeric"),
    ]
    assert data.weights.tolist() == [1, 0, 2]
    np.testing.assert_array_equal(data.x, standard_scaling(np.c_[[0.5, 0.25, 2], np.eye(3)]))


def test_problems_in_unused_columns_do_not_matter(load):
    data = load("a,a,x,y¦inf,,.5,1¦?,2024-01-01,1,2", features=["x"], scaling="none")
    assert data.x.tolist() == [[0.5], [1]]
    assert data.source.tolist() == [0, 0]
    assert data.columns[0] == ("a", "unused", "not in features")


@pytest.mark.parametrize("text", ["y¦1.5¦2", "y¦1,5¦2", "a,c,y¦3,k,1.5¦3,k,2"])
def test_without_varying_features_the_column_of_ones_remains(load, text):
    data = load(text)
    assert (data.x.tolist(), data.y.tolist()) == ([[1], [1]], [1.5, 2])


def test_a_column_that_is_constant_but_for_rounding_is_dropped(load):
    data = load("x,rate,y¦1,0.19,1¦2,0.19000000000000003,5¦4,0.18999999999999997,2")
    assert data.columns[1] == ("rate", "unused", "constant, dropped")
    assert data.task.feature_names == ["x"]


def test_scaling_none_keeps_constants_and_allows_rounding(load):
    data = load("a,b,y¦0.6,0.8000000001,1e9¦0.6,0,1e-9", scaling="none")
    assert data.x.tolist() == [[0.6, 0.8000000001], [0.6, 0]]
    assert data.y.tolist() == [1e9, 1e-9]


def test_there_may_be_more_features_than_rows(load):
    assert load("a,b,c,d,y¦1,2,3,u,5¦2,1,0,v,6").x.shape == (2, 6)


def test_an_exact_name_beats_a_loose_one(load):
    assert load("Y,y¦1,3¦2,4").y.tolist() == [3, 4]


@pytest.mark.parametrize(
    ("cells", "categorical", "codes"),
    [
        (["b", "None", "a", "b"], [], [1, 2, 0, 1]),
        (["New York", " New  York", "Bern", "Bern"], [], [1, 1, 0, 0]),
        (["NA", "EU", "EU", "NA"], ["c"], [1, 0, 0, 1]),
        (["aa", "Aa", "AA", "aa"], ["c"], [2, 1, 0, 2]),
        (["10", "2", "2.0", "3"], ["c"], [2, 0, 0, 1]),
    ],
)
def test_levels_are_encoded_in_sorted_order(load, cells, categorical, codes):
    text = "c,y¦" + "¦".join(f"{cell},1" for cell in cells)
    data = load(text, categorical=categorical, scaling="none")
    np.testing.assert_array_equal(data.x, np.eye(max(codes) + 1)[codes])


def test_a_feature_that_counts_the_rows_is_pointed_out(load):
    rows = "¦1,5¦2,3¦3,8¦4,1¦5,2"
    assert "only counts the rows" in load("day,y" + rows).columns[0].treatment
    assert load("index,y" + rows).x.shape == (5, 1)
    assert load("index,y" + rows, features=["index"]).x.shape == (5, 2)


def test_a_typical_last_row_with_a_gap_is_no_row_of_means(load):
    assert len(load("year,x,y¦2001,1,36.8¦2005,2,37.3¦2002,5,37¦2004,3,36.9¦2003,,37.1").y) == 5


def test_total_may_be_a_category(load):
    assert len(load("c,y¦Total,1¦Partial,2¦Partial,4¦Total,3¦Partial,9¦Partial,7").y) == 6


@pytest.mark.parametrize(
    ("text", "decimal", "y"),
    [
        ("x;y¦1;1,234¦2;5", ",", [1.234, 5]),
        ("x;y¦1;1,234¦2;5", ".", [1234, 5]),
        ("x;y¦0,5;1,234¦2;5", None, [1.234, 5]),
        ("x;y¦0,5;1.234¦2;5", None, [1234, 5]),
        ("x,y¦1,1.234¦2,5", None, [1.234, 5]),
    ],
)
def test_the_setting_or_the_other_columns_settle_the_decimal_mark(load, text, decimal, y):
    assert load(text, decimal=decimal).y.tolist() == y


REFUSALS = [
    ('n,f,y¦"two\nlines",1,2¦a,NA,2', {"source": "f"}, "row 4, column 'f': 'NA' is missing"),
    ("Title¦¦f,y¦1,2¦¦,3", {"source": "f"}, "t.csv, row 6, column 'f': '' is missing"),
    ("x,y¦1,2¦2,¦3,NA", {}, "needs at least 2 rows with a target"),
    ("x,y¦$1,2¦$2,3¦€3,4", {}, "row 4, column 'x': '€3' differs from the rest in its currency"),
    ("x,y¦1%,2¦2%,3¦0.03,4", {}, "row 4, column 'x': '0.03' differs from the rest"),
    ("f,y¦1,2%¦2,3%¦3,5%", {"source": "f"}, "'1' is read as numeric, but 'y' in t.csv is read as"),
    ("x,y¦2024-01-30,2¦2024-02-30,3¦2024-03-30,4", {}, "row 3, column 'x': '2024-02-30' is not a"),
    ("x,y¦1 Mar 2020,1¦2020-03-05,2¦May 2020,4", {}, "is not a date or time in the form of the"),
    ("x,y¦€950,1¦€1.200,2", {}, "'€1.200' could be 1.200 or 1200"),
    ("x,y¦Mar-24,2¦Apr-24,3", {}, "Set `date_order` to my or md"),
    ("x,y¦24-03-05,2¦24-03-28,3", {}, "Set `date_order` to dmy or ymd"),
    ("x,y¦23-12-01,2¦24-01-01,3", {}, "Set `date_order` to dmy or ymd"),
    ("x,y¦13/1/55,2¦13/1/75,3", {}, "row 2, column 'x': '13/1/55' could be in either century"),
    ("x,y¦59:30,2¦1:02:10,3", {}, "row 2, column 'x': '59:30' could be h:mm or m:ss"),
    ("x,y¦1,2¦2,#DIV/0!¦3,4", {}, "row 3, column 'y': '#DIV/0!' is an error cell"),
    ("x,y¦1,yes¦2,no¦3,maybe", {}, "column 'y': holds 'no', 'maybe', 'yes'. A target is"),
    ("x;y¦0.5;1¦1.5;2¦0.5;4", {"decimal": ","}, "column 'x': '0.5' has the wrong decimal mark"),
    ("c,x,y¦a,1,1¦b,5,2¦a,2,3¦b,1,5¦,,11", {}, "row 6: is the sum or mean"),
    ("c,x,y¦,,11¦a,1,1¦b,5,2¦a,2,3¦b,1,5", {}, "row 2: is the sum or mean"),
    ("c,x,y¦a,1,1¦b,5,2¦a,2,3¦b,1,5¦,2.25,2.75", {}, "row 6: is the sum or mean"),
    ("c,y¦a,1¦a,2¦a Total,3¦b,4¦b,5¦b Total,9", {}, "row 4, column 'c': 'a Total' marks"),
    ("x,y¦1,2¦-inf,3", {}, "row 3, column 'x': '-inf' is infinite"),
    ("x,y¦1,2¦ten,3¦4,5", {}, "row 3, column 'x': 'ten' is not a number"),
    ("x,y¦m,EUR¦1,2¦4,5", {}, "row 2, column 'y': 'EUR' is not a number"),
    ("x,y¦a,2¦b,3¦4,5", {}, "row 4, column 'x': '4' is a number in a column of words"),
    ("x,y¦01/02/2024,2¦02/02/2024,3", {}, "row 2, column 'x': '01/02/2024' can be read in two"),
    ("n,y¦a,1¦b,2¦c,3¦d,4¦e,5", {}, "column 'n': looks like an identifier"),
    ("c,y¦red,1¦Red,2¦red,3", {}, "row 3, column 'c': 'Red' and 'red' differ only by case"),
    ("c,y¦red,1¦red.,2¦red,3", {}, "row 3, column 'c': 'red.' and 'red' differ only"),
    ("x,price¦1,2¦3,4", {"target": "prize"}, "which `target` names. Did you mean 'price'?"),
    ("x;price¦1,5;2¦3,5;4", {"target": "prize"}, "The columns are 'x', 'price'."),
    ("a b,A_B,y¦1,2,3¦3,4,5", {"source": "ab"}, "could be 'a b' (column 1) or 'A_B' (column 2)"),
    ("x,x,y¦1,2,3¦3,4,5", {}, "columns 1 and 2 have the same name"),
    ("x,y¦1,2¦3,4", {"features": ["x", "y"]}, "both `target` and `features`"),
    ("x,,y¦1,2,3¦3,4,5", {}, "'2' is in column 2, which has no name"),
    (",y¦1.5,3¦2.5,5", {}, "'1.5' is in column 1, which has no name"),
    ("x,y¦1,2¦3¦4,5", {}, "row 3: has 1 cell, but the header has 2"),
    ("x,y¦7,2,5¦3,4,5", {}, "row 2: has 3 cells, but the header has 2"),
    ('y,n¦1,a¦2,"b¦3,c', {"features": []}, "row 3: a quote is not closed"),
    ("1,2¦x,y¦3,4¦5,6", {}, "row 1: looks like data"),
    ("x;y¦1;5¦2;1,234", {}, "row 3, column 'y': '1,234' could be 1.234 or 1234. Set `decimal`"),
    ("x;y¦1;5¦2;1.234", {}, "'1.234' could be 1.234 or 1234"),
    ("x;y¦1;2,5¦2;3,5¦3;1.5", {}, "row 4, column 'y': '1.5' has the wrong decimal mark"),
    ("c,y¦a,1¦b,2¦Total,3", {}, "row 4, column 'c': 'Total' marks a summary"),
    (",x,y¦0,1,1¦1,5,2¦Mean,3,1.5", {}, "row 4, column '': 'Mean' marks a summary"),
    ("c,y¦a,1¦a,2¦Subtotal,3¦b,4¦b,5¦Subtotal,9", {}, "row 4, column 'c': 'Subtotal' marks"),
    ("x,y¦1,1¦5,2¦2,3¦1,4¦9,10", {}, "row 6: is the sum or mean of the other rows"),
    ("a,b,y¦0,1,1¦1,1,2", {"scaling": "none"}, "row 3: the features have norm 1.414"),
    ("x,y¦1,2¦2,1e31", {}, "row 3, column 'y': '1e31' is beyond ±1e+30"),
    ("x,y¦1,0¦2,1e-31", {}, "column 'y': every value is within ±1e-30"),
    ("x,y¦1e-200,0¦2e-200,1", {}, "column 'x': varies by less than"),
    ("w,y¦1,2¦-1,3", {"weight": "w"}, "row 3, column 'w': '-1' is not a `weight` of 0"),
    ("w,y¦0,2¦0,3", {"weight": "w"}, "every `weight` is zero"),
    ("x,y", {}, "needs at least 2 rows"),
    ("", {}, "t.csv: is empty"),
    ("x,y¦1,2¦3,4", {"encoding": "utf-9"}, "unknown encoding: utf-9"),
]


@pytest.mark.parametrize(("text", "settings", "message"), REFUSALS)
def test_broken_or_ambiguous_input_is_refused_with_its_place(load, text, settings, message):
    with pytest.raises(InputError) as refusal:
        load(text, **settings)
    assert message in str(refusal.value)


def test_one_refusal_gives_a_line_to_every_column_at_fault_and_the_keys_that_help(load):
    names = [f"x{i}" for i in range(20)]
    rows = [",".join([cell] * 20) + ",1" for cell in [*"123456789", "ten", "many"]]
    with pytest.raises(InputError) as refusal:
        load("¦".join([",".join([*names, "y"]), *rows]))
    *lines, last = str(refusal.value).splitlines()
    assert [line.split("'")[1] for line in lines] == names
    assert lines[0].endswith("(And 1 more like it.)")
    assert last.endswith(f"ignore: {names}")


def test_too_many_rows_are_refused(load):
    with pytest.raises(InputError, match="more than 2,000,000 rows"):
        load("y" + "¦1" * 2_000_001)


@pytest.mark.parametrize(
    ("rows", "levels", "message"),
    [(5001, 5001, "5,001 features after one-hot"), (25_001, 4000, "than 100,000,000 numbers")],
)
def test_too_large_an_encoding_is_refused(load, rows, levels, message):
    with pytest.raises(InputError, match=message):
        load("c,y" + "".join(f"¦k{i % levels},1" for i in range(rows)), categorical=["c"])


def test_too_large_a_file_is_refused(load, monkeypatch):
    monkeypatch.setattr("htl_stability.limits.FILE_BYTES", 10)
    with pytest.raises(InputError, match="larger than 2 GB"):
        load("x,y¦1,2¦3,4¦5,6")


TARGET = "x,c,y¦1,b,1¦2,c,2¦3,b,3"


def test_a_source_table_is_encoded_like_the_target_and_leaves_its_features_alone(load):
    data = load(TARGET, second="Y;other;C;X¦10;?;a;2¦20;?;b;2¦30;?;c;2")
    assert data.source == pytest.approx([20, 30, 20])
    np.testing.assert_array_equal(data.x, load(TARGET).x)
    assert data.description.endswith("a tree model fitted on a second table of 3 rows.")


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("y;c;x¦3;b;3¦1;b;1¦2;c;2", "s.csv, row 2: is also in t.csv"),
        (TARGET + "¦7,a,7¦8,a,8¦9,a,9¦6,a,6", "must never see target rows"),
        ("x,y¦1,5¦2,6", "s.csv: there is no column 'c'"),
        ("x,c,y¦1,1,5¦2,2,6", "'1' is a number, but the column holds words in t.csv"),
        ("x,c,y¦1,B,5¦2,c,6", "'B' and 'b' differ only by case"),
    ],
)
def test_an_unsuitable_source_table_is_refused(load, second, message):
    with pytest.raises(InputError, match=message):
        load(TARGET, second=second)
