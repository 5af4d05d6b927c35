"""`htl-stability init`: a first config, with grids that suit the user's table."""

import argparse
import json
import math
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from htl_stability.config.populations import Table
from htl_stability.config.reading import read_config
from htl_stability.data.load import column_report, load_population
from htl_stability.errors import InputError
from htl_stability.plan.cost import Cell

SIZES = (5, 10, 20, 50, 100, 200, 500, 1000)
BUDGET_SECONDS = 120
COMMENTS = {
    "path": "relative to the folder you run in",
    "source": "the existing model's predictions; it must not have been fitted on these rows",
    "source_table": "the source is fitted on this table, which must share no rows with the first",
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="htl-stability init", description="Check a table, and write a config that studies it."
    )
    add = parser.add_argument
    add("path", metavar="TABLE", help="a CSV, TSV, xlsx or Parquet file of target examples")
    add("--target", metavar="COLUMN", required=True, help="the column to predict")
    add("--source", metavar="COLUMN", help="the column with an existing model's predictions")
    add("--source-table", metavar="TABLE", help="or a second table to fit a source model on")
    add("--model", help="that model: ridge (the default), svr, tree or boosting")
    add("--features", metavar="COLUMN", nargs="+", help="default: every other column")
    add("--ignore", metavar="COLUMN", nargs="+", help="columns to leave out")
    add("--categorical", metavar="COLUMN", nargs="+", help="columns to one-hot encode in any case")
    add("--weight", metavar="COLUMN", help="a column of row weights")
    add("--sheet", help="the workbook's sheet, if several hold data")
    add("--separator", metavar="CHARACTER", help="only where the file leaves it in doubt")
    add("--decimal", metavar="CHARACTER", help=". or , and only where the file leaves it in doubt")
    add("--encoding", help="default: utf-8")
    add("--output", metavar="FILE", default="config.yaml", help="default: config.yaml")
    return parser


def _grids(rows: int, features: int) -> tuple[list[int], list[str], int]:
    """m up to half the rows; λ in half decades from well below 1/m; replicates for a short run."""
    sizes = [m for m in SIZES if m <= rows / 2][-6:] or [2, 3]
    lowest = math.floor(math.log10(0.1 / (sizes[-1] * math.sqrt(features))))
    lambdas = [f"{digit * 10.0**power:g}" for power in range(lowest, 1) for digit in (1, 3)]
    seconds = sum(Cell(rows, features, m, len(lambdas), 2).seconds for m in sizes)
    affordable = [count for count in (2000, 1000, 500) if count * seconds <= BUDGET_SECONDS]
    return sizes, lambdas, max(affordable, default=200)


def _config_text(name: str, population: dict[str, Any], rows: int, features: int) -> str:
    sizes, lambdas, replicates = _grids(rows, features)
    lines = "".join(
        f"      {key}: {json.dumps(value, ensure_ascii=False)}"
        + (f"  # {COMMENTS[key]}\n" if key in COMMENTS else "\n")
        for key, value in population.items()
    )
    return f"""\
# Edit this and run again: only what changed is recomputed.
seed: 2013
# Samples drawn at each m, and how many of them also pick λ. Four times both halves the error bars.
replicates: {replicates}
transfer_replicates: {replicates}
experiments:
  {json.dumps(name)}:
    population:
{lines}\
    m: {sizes}  # sample sizes to try; the table has {rows:,} rows
    lambda: [{", ".join(lambdas)}]  # leave-one-out picks among these and the source alone
    clip: [auto, none]  # auto limits the learned correction to the source's largest error
"""


def init(arguments: Sequence[str]) -> None:
    options = {k: v for k, v in vars(_parser().parse_args(arguments)).items() if v is not None}
    output, model = Path(options.pop("output")), options.pop("model", None)
    if output.exists():
        raise InputError(f"{output} exists, and is left as it is. Name another file with --output.")
    if "source_table" in options:
        options["source_table"] = {"path": options["source_table"], "model": model or "ridge"}
    elif model:
        raise InputError("--model says what to fit on --source-table, which is missing.")
    name = re.sub(r"[^A-Za-z0-9]+", "_", Path(options["path"]).stem).strip("_")[:40] or "data"
    settings = {"kind": "table"} | options
    checked = read_config({"experiments": {name: {"population": settings}}}).experiments[name]
    population, data = load_population(Table.module, checked.population.model_dump())
    try:
        with output.open("x", encoding="utf-8") as file:
            file.write(_config_text(name, settings, *population.x.shape))
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}") from None
    print(column_report(data))
    flag = "" if output == Path("config.yaml") else f" --configfile {shlex.quote(str(output))}"
    print(f"\nWrote {output}. Run it, then open results/report.html:\n\n  htl-stability{flag}")
