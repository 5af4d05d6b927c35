"""What NumPy would silently turn into a number is refused."""

import numpy as np
import pandas as pd
import pytest
from htl_stability import Population, bounds, fit
from htl_stability.arguments import numbers

MASKED = np.ma.array([0.1, 0.2, 0.3], mask=[False, True, False])
DAYS = pd.Series(pd.to_datetime(["2024-01-01", None, "2024-01-03"]))


@pytest.mark.parametrize(
    "value",
    [
        MASKED,
        [MASKED[:1], MASKED[1:2], MASKED[2:]],
        DAYS,
        DAYS - DAYS[0],
        DAYS.dt.tz_localize("UTC"),
        DAYS.to_numpy(),
        [0.1, np.timedelta64("NaT"), 0.3],
        [0.1, np.datetime64("NaT"), 0.3],
        [0.1, pd.NaT, 0.3],
        pd.DataFrame({"a": [0.1, 0.2, 0.3], "b": DAYS}),
        pd.Series([0.1, None, 0.3], dtype="Float64"),
    ],
)
def test_a_masked_value_or_a_time_is_refused_wherever_numbers_are_taken(value):
    plain = [0.1, 0.2, 0.3]
    for call in (
        lambda: fit(value, plain, lam=1),
        lambda: fit(plain, value, lam=1),
        lambda: Population(plain, plain, weights=value),
        lambda: bounds.Setting(m=5, lam=value, source_risk=0, residual_bound=1),
    ):
        with pytest.raises(ValueError, match=r"missing|real numbers only"):
            call()


def test_a_mask_that_hides_nothing_changes_nothing():
    assert numbers("x", np.ma.array([[1, 2]], mask=False)).tolist() == [[1, 2]]
    assert type(numbers("x", np.ma.array([1.0]))) is np.ndarray
