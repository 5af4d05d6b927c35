"""How large a user's table, and the values in it, may be."""

from htl_stability.errors import InputError

MAX_BYTES = 2 * 10**9
MAX_ROWS = 2_000_000
MAX_FEATURES = 5_000
MAX_NUMBERS = 10**8
# The analysis takes eighth powers of residuals, which must neither overflow nor vanish.
LARGEST_VALUE = 1e30
SMALLEST_TARGET = 1e-30
# Scaling takes squares of features.
LARGEST_FEATURE = 1e100
SMALLEST_SPREAD = 1e-100


def check_size(file: str, rows: int, features: int, note: str = "") -> None:
    """Refuse a table that is past a limit. `note` says where the features come from."""
    if rows > MAX_ROWS:
        raise InputError(f"{file}: more than {MAX_ROWS:,} rows. Save a random sample of them.")
    fix = "Leave columns out with `ignore` or `features`"
    if features > MAX_FEATURES:
        raise InputError(
            f"{file}: {features:,} features{note}; the limit is {MAX_FEATURES:,}. {fix}."
        )
    if rows * features > MAX_NUMBERS:
        raise InputError(
            f"{file}: {rows:,} rows of {features:,} features{note} are more than "
            f"{MAX_NUMBERS:,} numbers. {fix}, or save a random sample of the rows."
        )
