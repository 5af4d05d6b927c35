"""Tables and numbers as text, in which a user's words stay words."""

import math

import pandas as pd

MISSING = "–"
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 3) -> str:
    """A number to so many significant digits, for reading; a dash if it is missing."""
    if not math.isfinite(value):
        return MISSING if math.isnan(value) else "∞" if value > 0 else "−∞"
    rounded = float(f"{value:.{digits}g}") + 0.0
    if rounded and not 1e-3 <= abs(rounded) < 1e6:
        mantissa, power = f"{rounded:.{digits - 1}e}".split("e")
        text = f"{float(mantissa):.{digits}g}×10{str(int(power)).translate(_RAISED)}"
    else:
        text = f"{rounded:,.{max(digits, 6)}g}"
    return text.replace("-", "−")


def estimate(value: float, error: float) -> str:
    """value ± error, with as many digits as the error supports."""
    if not (math.isfinite(value) and error > 1e-7 * abs(value)):
        return number(value, 4)
    places = 1 - math.floor(math.log10(error))
    size = max(abs(value), error)
    if 1e-3 <= size < 1e6:
        parts = (f"{round(v, places) + 0.0:,.{max(places, 0)}f}" for v in (value, error))
        return " ± ".join(parts).replace("-", "−")
    power = math.floor(math.log10(size))
    return (
        f"({estimate(value / 10.0**power, error / 10.0**power)})×10{str(power).translate(_RAISED)}"
    )


def brief(value: float, error: float) -> str:
    """An estimate to at most three digits, without an error that is too small to change them."""
    return estimate(value, error) if error > 0.005 * abs(value) else number(value)


def exponent(value: float, error: float = 0.0) -> str:
    """A slope to two decimals, with its error if that shows in them."""
    if not math.isfinite(value):
        return MISSING
    text = f"{round(value, 2) + 0.0:.2f}".replace("-", "−")
    return f"{text} ± {error:.2f}" if error >= 0.005 else text


def clip_name(rule: str) -> str:
    """C as the config's `clip` gives it."""
    return {"auto": "A", "none": "∞"}.get(rule) or number(float(rule))


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Floats in full. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = table.select_dtypes(exclude=["number", "bool"])
    safe = {name: text[name].replace(r"^([=+\-@\t\r])", r"'\1", regex=True) for name in text}
    return table.assign(**safe).to_csv(index=False, lineterminator="\n").encode()
