"""Rows to predict are encoded as the table's own rows were."""

import numpy as np
import pandas as pd
import pytest
from htl_stability.data.user_table import load_new_rows, load_table
from htl_stability.errors import InputError

TABLE = "x,c,day,k,f,y¦1,a,13/01/1970,0,.5,1¦,b,02/01/1970,0,.25,-1¦5,a,03/01/1970,0,1,1"


def test_a_copy_of_the_table_in_another_order_gives_its_features_and_sources(settings_of):
    settings = settings_of(TABLE, source="f", predict="new.parquet")
    pd.read_csv("t.csv").iloc[:, ::-1].to_parquet("new.parquet")
    task, new = load_table(settings).task, load_new_rows(settings)
    np.testing.assert_array_equal(new.features, task.features)
    np.testing.assert_array_equal(new.sources, task.sources)


def test_gaps_unseen_levels_and_dates_follow_the_table(settings_of):
    new = "Title¦F;extra;day;C;x¦1;?;01/02/1970;z;¦¦0;?;;;2,5"
    rows = load_new_rows(settings_of(TABLE + "¦7,b,04/01/1970,0,.5,", new=new, source="f"))
    assert (rows.files, rows.rows.tolist()) == (["t.csv", "new.csv", "new.csv"], [5, 3, 5])
    assert rows.features.tolist() == [[7, 0, 0, 1, 3], [3, 1, 0, 0, 31], [2.5, 0, 0, 0, 2]]
    assert rows.sources.tolist() == [[0], [1], [-1]]


def test_there_may_be_none_and_the_population_never_opens_their_file(settings_of):
    rows = load_new_rows(settings_of(TABLE, source="f"))
    assert (rows.files, rows.features.shape, rows.sources.shape) == ([], (0, 5), (0, 1))
    assert len(load_table(settings_of(TABLE, predict="gone.csv")).y) == 3


def test_a_source_fitted_on_a_second_table_predicts_them(settings_of):
    second = "x,c,y¦2,a,10¦2,b,20¦2,c,30"
    settings = settings_of("x,c,y¦1,b,1¦2,c,2¦3,b,3¦2,c,", second, new="c,x¦a,2")
    assert load_new_rows(settings).sources[:, 0] == pytest.approx([30, 10])


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ("x,day,f¦1,1970-01-01,1", "new.csv: there is no column 'c'"),
        ("x,c,day,f¦one,a,1970-01-01,1", "new.csv, row 2, column 'x': 'one' is not a number"),
        ("x,c,day,f¦1%,a,1970-01-01,1", "'1%' is read as per cent"),
        ("x,c,day,f¦1,A,1970-01-01,1", "'A' and 'a' differ only by case"),
        (
            "x,c,day,f¦1,a,25569,1",
            "'25569' is read as numeric, but 'day' in t.csv is read as dates",
        ),
        ("x,c,day,f¦1,a,1970-01-01,", "column 'f': '' is missing"),
        ("x,c,day,f¦1,a,1970-01-01,-1", "'-1' is no probability"),
    ],
)
def test_rows_that_do_not_match_the_table_are_refused(settings_of, new, message):
    with pytest.raises(InputError, match=message):
        load_new_rows(settings_of(TABLE, new=new, source="f"))


def test_listed_categories_keep_their_spelling_or_go_by_value_as_in_the_table(settings_of):
    table = "code,size,y¦007,1,1¦x,2,2¦007,2,4"
    settings = settings_of(table, new="code,size¦007,2.0", categorical=["code", "size"])
    assert load_new_rows(settings).features.tolist() == [[1, 0, 0, 1]]


def test_a_file_with_only_a_header_adds_no_rows(settings_of):
    assert load_new_rows(settings_of(TABLE, new="x,c,day,f", source="f")).features.shape == (0, 5)
