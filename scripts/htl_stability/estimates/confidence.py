"""The half-width of a 95% interval, in standard errors."""

Z95 = 1.96


def student95(count: int) -> float:
    """Student's multiplier for a mean of so many values, to within 1%."""
    freedom = max(count - 1, 1)
    return {1: 12.71, 2: 4.30, 3: 3.18}.get(freedom, Z95 + 2.4 / freedom + 3.2 / freedom**2)
