"""Draw one figure in every format, with its numbers and its caption."""

import importlib
import io

# savefig would import the backends itself, but only after a local job has forked.
import matplotlib.backends.backend_agg
import matplotlib.backends.backend_pdf
import matplotlib.style

from htl_stability.cache.evaluated import Evaluated
from htl_stability.cache.storage import Members, json_member
from htl_stability.plan.params.draw import Params
from htl_stability.report.figures.canvas import Canvas
from htl_stability.report.figures.content import Drawn, Sources, conditions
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
    with matplotlib.style.context(["default", rc(style["font_size"]), {"figure.dpi": dpi}]):
        figure = kind.draw(table, Canvas(**style))
        # One layout for all formats, without the extra draw that `savefig` would spend on it.
        figure.get_layout_engine().execute(figure)
        figure.set_layout_engine(None)
        for ending in sorted(p.formats, key=lambda ending: ending != "png"):
            buffer = io.BytesIO()
            figure.savefig(buffer, format=ending, metadata=UNDATED[ending])
            yield f"files/figures/{p.name}.{ending}", buffer.getvalue()

    point, text, numbers, rows = kind.caption(table).filled()
    names = set(table.get("experiment", [each.name for each in experiments]))
    fitted = experiments if "rate_slope" in table else []
    drawn = Drawn(
        name=p.name,
        kind=p.kind,
        point=point,
        text=f"{text} {p.note or ''}".strip(),
        numbers=numbers,
        table=rows,
        conditions=[conditions(each, table) for each in experiments if each.name in names],
        width=figure.get_figwidth(),
        slopes=[row for each in fitted for row in each.table("slopes").to_dict("records")],
    )
    yield json_member("drawn", drawn._asdict())
    yield json_member("about", {"caption": " ".join([point, drawn.text, *drawn.conditions])})
