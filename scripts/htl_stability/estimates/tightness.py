"""How far the bounds on V are from it at the λ that a user would want."""

from collections.abc import Iterable

import pandas as pd

from htl_stability.estimates.propagation import ratio


def at_best_lambda(cells: pd.DataFrame) -> pd.DataFrame:
    """For each setting and m of one experiment, its cell of lowest risk at the first C."""
    cells = cells[cells["clip_rule"] == cells["clip_rule"].iloc[0]]
    return cells.loc[cells.groupby(["setting", "m"], sort=False)["risk"].idxmin()]


def over_moment(cells: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """The column moment_NAME over V as NAME, with NAME_se and NAME_unresolved from both sides."""
    ratios = {}
    for name in names:
        top, top_se = cells[f"moment_{name}"], cells.get(f"moment_{name}_se", 0)
        ratios[name], ratios[f"{name}_se"] = ratio(top, top_se, cells["moment"], cells["moment_se"])
        doubts = cells.filter(["moment_unresolved", f"moment_{name}_unresolved"])
        ratios[f"{name}_unresolved"] = doubts.any(axis=1).to_numpy()
    return pd.DataFrame(ratios, index=cells.index)
