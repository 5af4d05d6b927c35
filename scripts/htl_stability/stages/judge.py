"""Try every claim on the study's cells and sweeps, the built-in paths and the search's finds."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from htl_stability.cache.arrays import array_members, read_arrays
from htl_stability.cache.evaluated import Evaluated
from htl_stability.cache.storage import Members, read_json
from htl_stability.conjectures import load_conjectures
from htl_stability.plan.params.judge import Params
from htl_stability.plan.params.search import Found
from htl_stability.records import joined
from htl_stability.report.formats import csv_bytes
from htl_stability.trial import verdicts
from htl_stability.trial.checks import Cells, Claim
from htl_stability.trial.claims import CLAIMS
from htl_stability.trial.orders import Walk, walks
from htl_stability.trial.sweeps import sweep_cells

COLUMNS = [
    *("id", "verdict", "statement", "conditions", "cases", "worst_ratio", "worst_ratio_se"),
    *("evidence", "witness", "sampled_ratio", "exact_ratio", "search_ratio"),
    *("search_ratio_usual", "path_rise", "witness_config", "witness_config_usual"),
]
SUFFIX = {"any": "", "usual": "_usual"}


def _columns(table: pd.DataFrame) -> Cells:
    return {str(name): column.to_numpy() for name, column in table.items()}


def _study_cells(experiments: Sequence[Evaluated]) -> Cells:
    table = pd.concat([experiment.cells for experiment in experiments])
    return _columns(table.assign(name=(table["experiment"] + " " + table["setting"]).str.strip()))


def _best_found(p: Params) -> dict[tuple[str, str], Found]:
    """The best witness over the searches at each m, with the cases of them all."""
    grouped: dict[tuple[str, str], list[Found]] = {}
    for bundle in p.searches:
        for found in (Found(**each) for each in read_json(bundle, "found")):
            grouped.setdefault((found.claim, found.regime), []).append(found)
    return {
        key: replace(
            max(group, key=lambda f: (f.refutes, f.ratio)), cases=sum(f.cases for f in group)
        )
        for key, group in grouped.items()
    }


def _witness_files(name: str, found: Found, p: Params) -> Members:
    results, clip = p.results, "none" if math.isinf(found.clip) else found.clip
    table = pd.DataFrame(found.x, columns=["x1", "x2"]).assign(y=found.y, weight=found.weights)
    own = f"conjectures: {json.dumps(p.conjectures)}\n" if name.startswith("conjecture") else ""
    config = f"""\
# The search's best case against {found.claim}: measured/bound = {found.ratio!r}.
# Rerun it from the study's working folder, with --configfile {results}/witnesses/{name}.yaml
results: {results}/reruns/{name}
replicates: exact
{own}experiments:
  witness:
    population:
      kind: table
      path: {results}/witnesses/{name}.csv
      target: y
      weight: weight
      scaling: none
    m: [{found.m}]
    lambda: [{found.lam!r}]
    clip: [{clip}]
"""
    yield f"files/witnesses/{name}.csv", csv_bytes(table)
    yield f"files/witnesses/{name}.yaml", config.encode()


def _steps(claim: Claim, walk: Walk) -> pd.DataFrame:
    """The rows of paths.csv."""
    where = {key: walk.cells[key][walk.steps] for key in ("m", "lambda", "clip", "source_risk")}
    ratios = {"ratio": walk.ratios, "ratio_se": walk.errors}
    return pd.DataFrame({"id": claim.id, "path": walk.path} | where | ratios)


def run(p: Params, threads: int) -> Members:
    claims = [*CLAIMS, *(each.claim() for each in load_conjectures(p.conjectures))]
    experiments = [Evaluated(each.name, each.evaluated) for each in p.experiments]
    cells, best = _study_cells(experiments), _best_found(p)
    level, tame = verdicts.study_level(len(cells["m"])), read_arrays(p.constructed, "tame")
    paths = [read_arrays(bundle, "paths") for bundle in (p.constructed, p.sphere) if bundle]
    sweeps = joined(sweep_cells(each.name, _columns(each.cells), level) for each in experiments)
    rows, steps = [], []
    for claim in claims:
        checks = (*claim.checks, *claim.tails)
        evidence = [e for check in checks for e in verdicts.from_cells(check, cells, level)]
        for order in claim.orders:
            built_in = [walk for table in paths for walk in walks(order, table, tame)]
            swept = list(walks(order, sweeps, tame))
            evidence += map(verdicts.from_walk, built_in + swept)
            steps += [_steps(claim, walk) for walk in built_in + verdicts.hardest(swept)]
        extra: dict[str, float | str] = {}
        for regime, suffix in SUFFIX.items():
            if found := best.get((claim.id, regime)):
                yield from _witness_files(claim.id + suffix, found, p)
                extra[f"search_ratio{suffix}"] = found.ratio
                extra[f"witness_config{suffix}"] = f"witnesses/{claim.id}{suffix}.yaml"
        if found := best.get((claim.id, "any")):
            where = "search: " + verdicts.place(found.m, found.lam, found.clip)
            evidence.append(
                verdicts.Evidence("search", found.ratio, 0, found.refutes, found.cases, where)
            )
        rows.append(verdicts.claim_row(claim, evidence) | extra)
    table = pd.DataFrame(rows).reindex(columns=COLUMNS)
    yield "files/tables/claims.csv", csv_bytes(table)
    yield "files/tables/paths.csv", csv_bytes(pd.concat(steps))
    words = {key: [row.get(key, "") for row in rows] for key in ("evidence", "witness")}
    yield from array_members("claims", table.assign(**words))
