"""The ways people save one table all give the same arrays."""

import gzip
import io
from datetime import time, timedelta
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest
from htl_stability.data.user_table import load_table
from htl_stability.errors import InputError
from htl_stability.populations.scaling import standard_scaling

CLEAN = """\
floor area,city,garden,old_model,price
54.5,Zürich,True,1210.25,1250.5
80.25,Bern,False,1890.5,1999
1.234,Basel,True,0.1,2650.75
33.75,Bern,False,-800.5,790
"""
HEADER, *BODY = CLEAN.splitlines()
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
FRAME = pd.read_csv(io.StringIO(CLEAN), float_precision="round_trip")
ENCODED = np.array(
    [[54.5, 0, 0, 1, 1], [80.25, 0, 1, 0, 0], [1.234, 1, 0, 0, 1], [33.75, 0, 1, 0, 0]]
)
R_ROWS = [f'"{label}",{row}' for label, row in zip([7, 2, 9, 4], BODY, strict=True)]

FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "semicolons and decimal points": CLEAN.replace(",", ";"),
    "grouped digits": GERMAN.replace("1250,5", "1.250,5").replace("1999", "1.999"),
    "quoted grouped digits": CLEAN.replace("1250.5", '"1,250.5"'),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs among spaces": "\n".join(
        ["area city  garden old_model price"]
        + [row.replace(",", "\t", 1).replace(",", " \t ", 1).replace(",", " ") for row in BODY]
    ),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "separator after the data only": "\n".join([HEADER] + [row + "," for row in BODY]),
    "title": "House prices, 2024\n\n" + GERMAN,
    "title that is the target's name": "Price,,,,\n" + CLEAN,
    "sep line": "\ufeffsep=;\r\n" + GERMAN,
    "other spelling": CLEAN.replace("old_model,price", " Old Model ,PRÍCE"),
    "padded cells": CLEAN.replace(",", " ,  "),
    "upper-case booleans": CLEAN.replace("True", "TRUE").replace("False", "FALSE"),
    "pandas index": FRAME.to_csv(),
    "pandas index saved twice": pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv(),
    "R write.csv": "\n".join(['"",' + HEADER, *R_ROWS]),
    "R write.table with commas": "\n".join([HEADER, *R_ROWS]),
    "R write.table": "\n".join(
        ['"floor area" "city" "garden" "old_model" "price"']
        + [row.replace(",", " ") for row in R_ROWS]
    ),
}


def load(path, **settings):
    return load_table({"path": str(path), "target": "price", "source": "old_model"} | settings)


def assert_is_the_clean_table(data):
    assert data.y.tolist() == [1250.5, 1999, 2650.75, 790]
    assert data.source.tolist() == [1210.25, 1890.5, 0.1, -800.5]
    np.testing.assert_array_equal(data.x, standard_scaling(ENCODED))
    assert data.description == (
        "A table of 4 rows with 3 features (5 after encoding); "
        "the source's predictions are one of its columns."
    )


def save_sheets(path, **sheets):
    book = openpyxl.Workbook()  # its first sheet stays empty
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("form", FORMS)
def test_text_forms_give_the_same_arrays(tmp_path, form):
    path = tmp_path / "TABLE.CSV"
    path.write_bytes(FORMS[form].encode())
    assert_is_the_clean_table(load(path))


def test_an_encoding_without_a_mark_is_refused_until_it_is_named(tmp_path):
    path = tmp_path / "t.txt"
    path.write_text(CLEAN, encoding="cp1252")
    with pytest.raises(InputError, match="set `encoding`"):
        load(path)
    assert_is_the_clean_table(load(path, encoding="cp1252"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.dat", CLEAN.encode()),
        ("t.data", CLEAN.encode("utf-16")),
        ("t.txt", ("\ufeff" + CLEAN).encode("utf-16-be")),
        ("t.csv.gz", gzip.compress(GERMAN.encode("utf-8-sig"))),
    ],
    ids=["dat", "UTF-16", "big-endian", "gzip"],
)
def test_text_is_text_under_any_wrapping(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert_is_the_clean_table(load(tmp_path / name))


def test_stata_gives_the_same_arrays(tmp_path):
    frame = FRAME.astype({"city": "category"}).rename(columns={"floor area": "area"})
    frame["city"] = frame["city"].cat.rename_categories({"Zürich": "Zurich"})
    frame.to_stata(tmp_path / "t.dta")
    assert_is_the_clean_table(load(tmp_path / "t.dta", ignore="index"))


def test_an_unusual_separator_can_be_named(tmp_path):
    path = tmp_path / "t.txt"
    path.write_text(CLEAN.replace(",", "~"), encoding="utf-8")
    assert_is_the_clean_table(load(path, separator="~"))


@pytest.mark.parametrize("layout", [{"index": False}, {"startrow": 3, "startcol": 2}])
@pytest.mark.parametrize("decimal", [None, ","])
def test_a_sheet_gives_the_same_arrays(tmp_path, layout, decimal):
    FRAME.to_excel(tmp_path / "t.xlsx", **layout)
    assert_is_the_clean_table(load(tmp_path / "t.xlsx", decimal=decimal))


def test_one_of_several_sheets_must_be_named(tmp_path):
    rows = [["Houses"], [], list(FRAME), *FRAME.to_numpy().tolist()]
    path = save_sheets(tmp_path / "t.xlsx", Notes=[["by Ann"]], Data=rows)
    with pytest.raises(InputError, match="Set `sheet` to 'Notes' or 'Data'"):
        load(path)
    assert_is_the_clean_table(load(path, sheet="data"))


def test_a_message_gives_the_row_number_of_the_sheet(tmp_path):
    rows = [[], [], ["x", "old_model", "price"], [1, 2, 3], [], [2, 3, "ask"]]
    with pytest.raises(InputError, match="sheet 'Data', row 6, column 'price': 'ask'"):
        load(save_sheets(tmp_path / "t.xlsx", Data=rows))


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.set_axis([7, 2, 9, 4]),
        FRAME.set_axis(pd.Index(list("abcd"), name="house")),
        FRAME.astype({"city": "category", "garden": "boolean"}),
        FRAME.assign(old_model=[Decimal(str(value)) for value in FRAME.old_model]),
        FRAME.astype({"garden": "boolean"}).reindex([0, 1, 9, 2, 3]),
    ],
    ids=["plain", "index", "named index", "categories", "decimals", "empty row"],
)
def test_parquet_gives_the_same_arrays(tmp_path, frame):
    frame.to_parquet(tmp_path / "t.parquet")
    assert_is_the_clean_table(load(tmp_path / "t.parquet"))


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "dta"])
def test_typed_dates_and_gaps_are_the_same_in_every_format(tmp_path, suffix):
    sold = pd.to_datetime(["1970-01-05 06:00", None, "1970-02-01 00:00", "1970-01-02 00:00"])
    frame = FRAME[["old_model", "price"]].assign(sold=sold, x=[1, 2, None, 7])
    frame["c"] = ["a", None, "a", "a"]
    path = tmp_path / f"t.{suffix}"
    getattr(frame, {"xlsx": "to_excel", "dta": "to_stata"}.get(suffix, f"to_{suffix}"))(path)
    task = load(path, features=["sold", "x", "c"]).task
    assert task.features.T.tolist() == [
        *([4.25, 4.25, 31, 1], [0, 1, 0, 0]),
        *([1, 2, 2, 7], [0, 0, 1, 0]),
        *([0, 1, 0, 0], [1, 0, 1, 1]),
    ]
    np.testing.assert_array_equal(task.dates, [4.25, np.nan, 31, 1])


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_typed_times_and_durations_are_seconds(tmp_path, suffix):
    rows = [
        [time(6, 30), timedelta(days=1, hours=2), 1, 2],
        [time(0, 0, 5), timedelta(0, 90), 3, 4],
    ]
    frame, path = (
        pd.DataFrame(rows, columns=["at", "for", "old_model", "price"]),
        tmp_path / f"t.{suffix}",
    )
    if suffix == "xlsx":
        save_sheets(path, Data=[list(frame), *rows])
    else:
        frame.to_parquet(path)
    assert load(path).task.features.tolist() == [[23400, 93600], [5, 90]]


def test_parquet_s_lists_and_bytes_matter_only_if_used(tmp_path):
    FRAME.assign(v=[[1, 2]] * 4, b=[b"\xff"] * 4).to_parquet(path := tmp_path / "t.parquet")
    with pytest.raises(InputError, match="column 'v': holds lists or records"):
        load(path)
    assert_is_the_clean_table(load(path, ignore=["v", "b"]))


@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}])
def test_floats_are_read_to_the_last_bit(tmp_path, style):
    rng = np.random.default_rng(0)
    rows = 70_000  # more than one batch
    values = rng.normal(size=(rows, 3)) * 10.0 ** rng.integers(-20, 20, size=(rows, 3))
    frame = pd.DataFrame(values, columns=["x", "old_model", "price"])
    frame.to_csv(tmp_path / "t.csv", index=False, **style)
    data = load(tmp_path / "t.csv")
    np.testing.assert_array_equal(np.c_[data.source, data.y], values[:, 1:])


@pytest.mark.parametrize(
    ("name", "message"),
    [("t.json", "`path` must")]
    + [(f"t.{suffix}", "cannot be read") for suffix in ("xlsx", "ods", "parquet", "dta", "gz")],
)
@pytest.mark.filterwarnings("ignore:overflow")  # pandas, on taking text for Stata
def test_a_file_of_another_kind_is_refused(tmp_path, name, message):
    (tmp_path / name).write_text(CLEAN, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        load(tmp_path / name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: no such file"):
        load(tmp_path / "gone.csv")
