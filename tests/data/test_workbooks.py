"""What a workbook can hide: formulas without values, error cells and stray cells."""

import os
import resource
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from htl_stability.data.user_table import load_table
from htl_stability.errors import InputError

ROWS = [["x", "f", "y"], [1, 2, 3], [2, 4, 5], [4, 8, 4]]


def xlsx(folder, changes=None, edit=lambda xml: xml, change_sheet=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    for place, value in (changes or {}).items():
        book.active[place] = value
    change_sheet(book.active)
    book.save(folder / "plain.xlsx")
    with (
        zipfile.ZipFile(folder / "plain.xlsx") as old,
        zipfile.ZipFile(folder / "t.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(
                name,
                edit(old.read(name).decode().replace("<v></v>", "<v />").replace("<v/>", "<v />")),
            )
    return folder / "t.xlsx"


def ods(folder, last_row=""):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string" office:string-value="{value}"/>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    spaces = " ".join(
        f'xmlns:{name}="urn:{name}"' for name in ("office", "table", "text", "calcext")
    )
    with zipfile.ZipFile(folder / "t.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{rows}{last_row}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return folder / "t.ods"


def load(path, **settings):
    return load_table({"path": str(path), "target": "y", "source": "f"} | settings)


def with_values(*values):
    def edit(xml):
        for value in values:
            xml = xml.replace("<v />", f"<v>{value}</v>", 1)
        return xml

    return edit


@pytest.mark.parametrize("saved", [(), (0, 0, 0)], ids=["no values", "placeholders"])
@pytest.mark.parametrize("letter", "ABC")
def test_formulas_that_were_never_computed_are_refused(tmp_path, letter, saved):
    path = xlsx(tmp_path, {f"{letter}{row}": "=1+1" for row in (2, 3, 4)}, with_values(*saved))
    with pytest.raises(InputError, match=r"row 2, column .* is a formula with no computed value"):
        load(path)


def test_computed_formulas_are_read_even_if_zero(tmp_path):
    formulas = {f"B{row}": "=A2-1" for row in (2, 3, 4)}
    assert load(xlsx(tmp_path, formulas, with_values(0, 1, 3))).source.tolist() == [0, 1, 3]
    path = xlsx(
        tmp_path, formulas, lambda xml: with_values(0, 0, 0)(xml).replace('fullCalcOnLoad="1"', "")
    )
    assert load(path).source.tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("places", "message"),
    [(["A5", "B5", "C5"], "row 5, column 'y'"), (["A2", "A3", "A4"], "row 2, column 'x'")],
)
def test_a_row_or_a_column_of_error_cells_is_named(tmp_path, places, message):
    with pytest.raises(InputError, match=f"{message}: '#N/A' is an error cell"):
        load(xlsx(tmp_path, dict.fromkeys(places, "#N/A")), source=None)


def test_hidden_rows_are_read_and_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    def change(sheet):
        sheet.row_dimensions[4].hidden = True
        sheet.merge_cells("A2:A3")

    assert load(xlsx(tmp_path, change_sheet=change)).task.features.tolist() == [[1], [1], [4]]


def test_ods_is_read_past_the_empty_rows_that_pad_it(tmp_path):
    padding = (
        '<table:table-row table:number-rows-repeated="1048000">'
        '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    )
    assert load(ods(tmp_path, padding)).y.tolist() == [3, 5, 4]


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (
            'office:value-type="string" office:string-value="" calcext:value-type="error"',
            "an error",
        ),
        ("", "a formula with no computed value"),
    ],
)
def test_ods_names_error_cells_and_uncomputed_formulas(tmp_path, kind, message):
    text = "<text:p>#DIV/0!</text:p>"
    cell = f'<table:table-cell table:formula="of:=1/0" {kind}>{text}</table:table-cell>'
    with pytest.raises(InputError, match=f"row 5, column 'y': .* is {message}"):
        load(ods(tmp_path, f"<table:table-row>{cell * 3}</table:table-row>"))


def test_stray_cells_at_the_far_edge_are_refused_within_little_memory_and_time(tmp_path):
    (near := tmp_path / "near").mkdir()
    far_row = (
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell/>'
        "</table:table-row>"
        '<table:table-row><table:table-cell table:number-columns-repeated="16000"/>'
        '<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
    )
    paths = [
        xlsx(tmp_path, {"XFD1048576": "x"}),
        xlsx(near, {"XFD1": "x", "A5001": "x"}),
        ods(tmp_path, far_row),
    ]
    program = """
import sys
from htl_stability.data.user_table import load_table
for path in sys.argv[1:]:
    try:
        load_table({"path": path, "target": "y"})
    except ValueError as error:
        print(error)
"""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1500 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    command = [sys.executable, "-c", program, *paths]
    threads = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        command, preexec_fn=cap, env=threads, capture_output=True, text=True, check=True
    )
    assert done.stdout.count("has stray cells far from the table") == 3
    assert "row 5,001 and column 16,384" in done.stdout
