"""Tables and numbers as text, in which a user's words stay words."""

import math
import re

import pandas as pd

MISSING = "–"
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
_LATEX |= {c: f"\\{c}" for c in "&%$#_{}"}
_LATEX |= {"−": r"\ensuremath{-}", "±": r"\ensuremath{\pm}", "∞": r"\ensuremath{\infty}", "–": "--"}
_LATEX |= {"γ": r"\ensuremath{\gamma}", "λ": r"\ensuremath{\lambda}", "′": r"\ensuremath{'}"}
_POWER = re.compile("×10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)")
_RAISED, _LOWERED = (
    str.maketrans(*pair)
    for pair in (("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"), ("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
)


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


def clip_name(rule: str) -> str:
    """C as the config's `clip` gives it."""
    return {"auto": "A", "none": "∞"}.get(rule) or number(float(rule))


def csv_bytes(table: pd.DataFrame) -> bytes:
    """Floats in full. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = table.select_dtypes(exclude=["number", "bool"])
    safe = {name: text[name].replace(r"^([=+\-@\t\r])", r"'\1", regex=True) for name in text}
    return table.assign(**safe).to_csv(index=False, lineterminator="\n").encode()


def latex(text: object) -> str:
    escaped = "".join(_LATEX.get(character, character) for character in str(text))
    return _POWER.sub(
        lambda m: rf"\ensuremath{{\times 10^{{{m[1].translate(_LOWERED)}}}}}", escaped
    )
