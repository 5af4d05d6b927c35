"""Put the bounds, rates and slopes beside an experiment's measurements."""

import pandas as pd

from htl_stability import bounds
from htl_stability.cache.arrays import array_members, read_arrays
from htl_stability.cache.storage import Members, json_member, read_json
from htl_stability.conjectures import load_conjectures
from htl_stability.estimates.slopes import fit_slopes
from htl_stability.plan.params.evaluate import Params
from htl_stability.theory.names import THEORIES
from htl_stability.theory.rates import RATES
from htl_stability.theory.setting import Setting


def run(p: Params, threads: int) -> Members:
    measured = p.measured
    cells, extra = read_arrays(measured, "cells"), read_arrays(measured, "extra")
    cells |= read_arrays(p.calibrated, "cells")
    s, delta = Setting.of(cells), cells["delta"]
    bounded = {name: bound(s) for name, bound in bounds.BOUNDS.items()}
    for theory in THEORIES:
        bounded[f"radius_{theory}"] = bounds.chebyshev_radius(bounded[f"moment_{theory}"], delta)
    bounded |= {"eta": bounds.eta(s, delta), "radius_lecture": bounds.lecture_radius(s, delta)}
    rates = {f"rate_{name}": rate(s) for name, rate in RATES.items()}
    own = load_conjectures(p.conjectures)
    bounded |= {each.column: each(s) for each in own if not each.rate}
    rates |= {f"rate_{each.column}": each(s) for each in own if each.rate}

    table = pd.DataFrame(cells | bounded | rates)
    about = read_json(measured, "about") | {
        "bounds": list(bounded),
        "rates": list(rates),
        "conjectures": [[each.quantity, each.function.__name__] for each in own if not each.rate],
    }
    yield json_member("about", about)
    yield from array_members("cells", table)
    yield from array_members("slopes", fit_slopes(table, about["swept"], extra))
    for name, bundle in (("transfer", p.compared), ("methods", p.assessed)):
        yield from array_members(name, pd.DataFrame(read_json(bundle, name) if bundle else []))
    if p.assessed:
        yield json_member("assessment", read_json(p.assessed, "assessment"))
    yield from array_members("extra", {k: v for k, v in extra.items() if "jackknife" not in k})
