"""The sizes past which input is refused. docs/config.md and docs/table-formats.md list them."""

FILE_BYTES = 2 * 10**9
ROWS = 2_000_000
FEATURES = 5000
NUMBERS = 10**8
"""Rows times features."""
GRID = 100
PAIRS = 10_000
"""Of a population and an m."""
CELLS = 200_000
CURVE_M, CURVE_SAMPLES = 500, 2000
"""The largest m of a learning curve, and the most samples that one of its points enumerates."""
CURVE_SHARE = 0.8
"""Of a real table's rows, the most that a sample of its learning curve takes."""
JOBS = 100_000
JOB_MEGABYTES = 16_000
EXACT_POINTS, EXACT_SAMPLES, EXACT_FITS = 64, 200_000, 5_000_000
FIT_KERNEL_ROWS = 5000
"""Of a sample that `fit` takes with a kernel."""
CONFIG_DEPTH, CONFIG_VALUES = 20, 200_000
KERNEL_POINTS = FEATURES
"""Of a population with a kernel, in whose feature space each point can add a dimension."""


def too_large_for_kernel(points: int) -> str:
    return (
        f"kernel: rbf takes a population of at most {KERNEL_POINTS:,} points, and this one has "
        f"{points:,}. Use fewer, or the linear kernel"
    )
