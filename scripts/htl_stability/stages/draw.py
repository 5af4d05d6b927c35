"""Draw one figure in every format, with its numbers and its caption."""

import importlib
import io

import matplotlib.style

from htl_stability.cache.evaluated import Evaluated
from htl_stability.cache.storage import Members, json_member
from htl_stability.plan.params.draw import Params
from htl_stability.report.figures.canvas import Canvas
from htl_stability.report.figures.content import Sources, conditions
from htl_stability.report.figures.style import rc
from htl_stability.report.formats import csv_bytes

UNDATED = {"pdf": {"CreationDate": None}, "png": {"Software": None}, "svg": {"Date": None}}


def run(p: Params, threads: int) -> Members:
    kind = importlib.import_module(f"htl_stability.report.figures.{p.kind}")
    experiments = [
        Evaluated(each.name, each.evaluated, held, each.title)
        for each, held in zip(p.experiments, p.held, strict=True)
    ]
    table = kind.tabulate(Sources(experiments, p.constructed))
    yield f"files/figures/{p.name}.csv", csv_bytes(table)

    style = dict(p.style)
    dpi = style.pop("dpi")
    with matplotlib.style.context(["default", rc(style["font_size"])]):
        figure = kind.draw(table, Canvas(**style))
        for ending in p.formats:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=ending, dpi=dpi, metadata=UNDATED[ending])
            figure.set_layout_engine(None)  # one layout for all formats
            yield f"files/figures/{p.name}.{ending}", buffer.getvalue()

    title, text, numbers, rows = kind.caption(table).filled()
    sentences = [text, *map(conditions, experiments), p.note]
    about = {
        "name": p.name,
        "title": title,
        "table": rows,
        "caption": " ".join(filter(None, sentences)),
    }
    fitted = experiments if "rate_slope" in table else []
    about["slopes"] = [row for each in fitted for row in each.table("slopes").to_dict("records")]
    yield json_member("about", about | {"numbers": numbers, "width": figure.get_figwidth()})
