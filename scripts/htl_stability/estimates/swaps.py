"""The worst swap of one point beside the bound on β, and the exponent of each in λ."""

import pandas as pd

from htl_stability.bounds import beta
from htl_stability.estimates.slopes import log_slope
from htl_stability.records import Record
from htl_stability.theory.setting import Setting


def swap_curves(swaps: Record) -> pd.DataFrame:
    """From the exact construction: `attained` and `beta` at each λ, with their `_slope`."""
    curves = {"attained": swaps["swap_loss"], "beta": beta(Setting.of(swaps))}
    slopes = {f"{name}_slope": log_slope(swaps["lambda"], y) for name, y in curves.items()}
    return pd.DataFrame({"m": swaps["m"], "lambda": swaps["lambda"], **curves, **slopes})
