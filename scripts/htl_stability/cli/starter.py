"""`htl-stability init`: a first config, with grids that suit the user's table."""

import argparse
import json
import math
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from htl_stability import limits
from htl_stability.cli.identifiers import find_identifiers, proposed_group
from htl_stability.cli.refusal import Options, refusal
from htl_stability.config.reading import read_config
from htl_stability.data.load import column_report
from htl_stability.data.table.problems import TableError
from htl_stability.data.user_table import load_new_rows, load_table
from htl_stability.errors import InputError
from htl_stability.plan.cost import Cell
from htl_stability.populations.dataset import Dataset

SIZES = (5, 10, 20, 50, 100, 200)
BUDGET_SECONDS = 60
COMMENTS = {
    "group": "rows that share its value are left out together; delete this if they are independent",
    "path": "relative to the folder you run in",
    "source": "the existing model's predictions; it must not have been fitted on these rows",
    "source_table": "the source is fitted on this table, which must share no rows with the first",
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="htl-stability init", description="Check a table, and write a config that studies it."
    )
    add = parser.add_argument
    several = partial(add, metavar="COLUMN", nargs="+", action="extend")
    add("path", metavar="TABLE", help="a text, workbook, Parquet or Stata file of target examples")
    add("--target", metavar="COLUMN", required=True, help="the column to predict")
    add("--source", metavar="COLUMN", action="append", help="a model's predictions; repeatable")
    add("--source-table", metavar="TABLE", help="or a second table to fit a source model on")
    add("--model", help="that model: ridge (the default), svr, tree or boosting")
    add("--predict", metavar="TABLE", help="a table of new rows to predict")
    add("--group", metavar="COLUMN", help="rows that share its value are left out together")
    several("--features", help="default: every other column, less identifiers")
    several("--ignore", help="columns to leave out")
    several("--categorical", help="columns to one-hot encode in any case")
    add("--weight", metavar="COLUMN", help="a column of row weights")
    add("--positive", metavar="WORD", help="which of a target's two words is the positive class")
    add("--sheet", help="the workbook's sheet, if several hold data")
    add("--separator", metavar="CHARACTER", help="only where the file leaves it in doubt")
    add("--decimal", metavar="CHARACTER", help=". or , and only where the file leaves it in doubt")
    add("--date-order", metavar="ORDER", help="such as dmy or mdy, if the dates leave it in doubt")
    add("--encoding", help="default: what a byte-order mark says, or else utf-8")
    add("--output", metavar="FILE", help="default: config.yaml")
    return parser


def _grids(rows: int, features: int) -> tuple[list[int], list[str], int]:
    """m up to 4/5 of the rows; λ in half decades from well below 1/m; a cap for a short run."""
    largest = max(2, min(int(limits.CURVE_SHARE * rows), limits.CURVE_M))
    sizes = [*(m for m in SIZES if m <= 0.7 * largest), largest][-6:]
    lowest = math.floor(math.log10(0.1 / (sizes[-1] * math.sqrt(features))))
    lambdas = [f"{digit * 10.0**power:g}" for power in range(lowest, 1) for digit in (1, 3)]
    cells = (Cell(rows, features, m, len(lambdas), 2, float(lambdas[0])) for m in sizes)
    seconds = sum(2 * cell.weighted_seconds for cell in cells)  # a plain and a tilted replicate
    affordable = [2**power for power in range(9, 15) if 2**power * seconds <= BUDGET_SECONDS]
    return sizes, lambdas, max(affordable, default=256)


def _line(start: str, value: object, comment: str | None) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return f"      {start} {text}  # {comment}\n" if comment else f"      {start} {text}\n"


def _config_text(
    name: str, population: dict[str, Any], reasons: dict[str, str], rows: int, features: int
) -> str:
    sizes, lambdas, cap = _grids(rows, features)
    lines = ""
    for key, value in population.items():
        if key == "ignore" and reasons:
            lines += "      ignore:\n"
            lines += "".join(_line("  -", column, reasons.get(column)) for column in value)
        else:
            lines += _line(f"{key}:", value, COMMENTS.get(key))
    return f"""\
# Edit this and run again: only what changed is recomputed.
seed: 2013
precision: 0.05  # the relative error of γ and V; half of it takes four times as long
max_replicates: {cap}  # where a cell stops, even if it is short of that
transfer_replicates: 200  # samples for each point of the learning curves
experiments:
  {json.dumps(name)}:
    population:
{lines}\
    m: {sizes}  # sample sizes to try; the table has {rows:,} rows
    lambda: [{", ".join(lambdas)}]  # leave-one-out picks among these and the source alone
    clip: [auto, none]  # auto limits the learned correction to the source's largest error
"""


def _study(options: Options) -> tuple[dict[str, Any], dict[str, str], Dataset]:
    """The population's keys, why each identifier is ignored, and the table as they read it."""
    keys = {"kind": "table"} | {k: v for k, v in options.items() if k not in ("model", "output")}
    if "source_table" in keys:
        keys["source_table"] = {
            "path": keys["source_table"],
            "model": options.get("model", "ridge"),
        }
    if len(keys.get("source", [])) == 1:
        keys["source"] = keys["source"][0]
    config = read_config({"experiments": {"data": {"population": keys}}})
    spec = config.experiments["data"].population.model_dump()
    identifiers = find_identifiers(spec)
    reasons = {one.column: one.reason for one in identifiers}
    proposed: dict[str, Any] = {"ignore": [*spec["ignore"], *reasons]} if reasons else {}
    if not spec["group"] and (group := proposed_group(identifiers)):
        proposed["group"] = group
    data = load_table(spec | proposed)
    if spec["predict"]:
        load_new_rows(spec | proposed)
    return keys | proposed, reasons, data


def init(arguments: Sequence[str]) -> None:
    options = {k: v for k, v in vars(_parser().parse_args(arguments)).items() if v is not None}
    output = Path(options.get("output", "config.yaml"))
    if output.exists():
        raise InputError(f"{output} exists, and is left as it is. Name another file with --output.")
    if "model" in options and "source_table" not in options:
        raise InputError("--model says what to fit on --source-table, which is missing.")
    try:
        keys, reasons, data = _study(options)
    except TableError as error:
        raise InputError(refusal(options, error, _study)) from None
    name = re.sub(r"[^A-Za-z0-9]+", "_", Path(options["path"]).stem).strip("_")[:40] or "data"
    rows = len(data.y) if data.weights is None else int((data.weights > 0).sum())
    try:
        with output.open("x", encoding="utf-8") as file:
            file.write(_config_text(name, keys, reasons, rows, data.x.shape[1]))
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}") from None
    columns = [
        use._replace(treatment=f"{use.treatment}: {reasons[use.column]}")
        if use.column in reasons
        else use
        for use in data.columns
    ]
    print(column_report(replace(data, columns=columns)))
    flag = "" if output == Path("config.yaml") else f" --configfile {shlex.quote(str(output))}"
    print(f"\nWrote {output}. Run it, then open results/report.html:\n\n  htl-stability{flag}")
