"""How large a user's table, and the values in it, may be."""

from htl_stability import limits
from htl_stability.errors import InputError

# The analysis takes eighth powers of residuals, which must neither overflow nor vanish.
LARGEST_VALUE = 1e30
SMALLEST_TARGET = 1e-30
# Scaling takes squares of features.
LARGEST_FEATURE = 1e100
SMALLEST_SPREAD = 1e-100


def check_size(file: str, rows: int, features: int, note: str = "") -> None:
    """Refuse a table that is past a limit. `note` says where the features come from."""
    if rows > limits.ROWS:
        raise InputError(f"{file}: more than {limits.ROWS:,} rows. Save a random sample of them.")
    fix = "Leave columns out with `ignore` or `features`"
    if features > limits.FEATURES:
        raise InputError(
            f"{file}: {features:,} features{note}; the limit is {limits.FEATURES:,}. {fix}."
        )
    if rows * features > limits.NUMBERS:
        raise InputError(
            f"{file}: {rows:,} rows of {features:,} features{note} are more than "
            f"{limits.NUMBERS:,} numbers. {fix}, or save a random sample of the rows."
        )
