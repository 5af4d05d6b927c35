"""Dates, times and durations as numbers. pandas reads them, in one format for a whole column."""

import pandas as pd

from htl_stability.data.table.numbers import matching
from htl_stability.data.table.problems import Fix, refuse

DATES, DAYS, TIMES = "dates, as days since 1970", "days of the year", "times, in seconds"
FORMATS = ["Ymd", "dmY", "mdY", "dmy", "mdy", "ymd", "Ym", "mY"]  # in strftime's letters
FORMATS += ["Ybd", "dbY", "bdY", "dby", "bdy", "Yb", "bY", "by", "db", "bd"]
CLOCK = r"\d{1,5}:[0-5]\d(:[0-5]\d)?(\.\d+)?"
UNITS = r"\d+(\.\d+)? ?(days?|hours?|h|minutes?|mins?|seconds?|secs?)"
DURATION = rf"^-?({CLOCK}|({UNITS},? ?)+(\+?{CLOCK}|(\d+[ms] ?)*)|P(\d+D)?T[\d.HMS]+)$"
MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
SPELLINGS = {  # what turns "Friday, March 1st, 2024 10:00" into "mar 1 2024"
    r"[t ,]+\d\d?:\d\d.*|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+": "",
    rf"({MONTH})(r?uary|ch|il|ust|t?ember|ober|e|y|t)?": r" \1 ",
    r"(\d)(st|nd|rd|th)": r"\1",
    r"[-/., ]+": " ",
}


def parse_times(cells: pd.Series, order: str | None) -> tuple[pd.Series, str, str | None] | None:
    """The numbers, what they measure and the order of a date's parts, if most cells are of a kind.

    `cells` has no gaps. `order` settles dates that can be read in two ways.
    """
    if matching(cells, rf"(?i)^{CLOCK} ?[ap]\.?m\.?$").mean() >= 0.5:
        return _time_of_day(cells), TIMES, None
    if (timed := matching(cells, DURATION)).mean() >= 0.5:
        short = matching(cells, r"^-?\d+:[\d.]+$")
        refuse(cells, short & (timed & ~short).any(), "could be h:mm or m:ss. Write h:mm:ss.")
        in_minutes = matching(cells, r"\.").any()  # only seconds have fractions
        full = cells.mask(short, "0:" + cells if in_minutes else cells + ":00")
        return pd.to_timedelta(full.where(timed), errors="coerce").dt.total_seconds(), TIMES, None
    if matching(cells, rf"(?i)\d[-/. ]+\d|\d.*({MONTH})|({MONTH}).*\d").mean() < 0.5:
        return None
    days = cells.str.lower()
    for pattern, plain in SPELLINGS.items():
        days = days.str.replace(pattern, plain, regex=True)
    readings = _readings(days.str.strip())
    best = max(readings, key=lambda letters: readings[letters].count())
    if pd.DataFrame(readings).notna().any(axis=1).mean() < 0.5:
        return None
    fits = {_order(f): f for f in FORMATS if readings[f].count() == readings[best].count()}
    best = fits.get(order or "", best)
    for other in fits.values() if order not in fits else ():
        differs = (readings[other] - readings[best]).abs() > pd.Timedelta(0)
        options = " or ".join(fits)
        reason = (
            f"can be read in two ways. Set `date_order` to {options} (d: day, m: month, y: year)."
        )
        refuse(cells, differs, reason, Fix("date_order", list(fits)))
    years = readings[best].dt.year
    wraps = "y" in best and years.max() - years.min() > 70
    refuse(cells, wraps & (years == years.max()), "could be in either century. Write four digits.")
    clock = cells.str.replace(r"^.*?(?:[T ,](\d\d?:\d\d.*))?$", r"\1", regex=True)
    dated = "y" in best.lower()
    since = readings[best] - pd.Timestamp(1970 if dated else 2000, 1, 1)
    seconds = since.dt.total_seconds() + _time_of_day(clock)
    return seconds / 86400, DATES if dated else DAYS, _order(best)


def _readings(days: pd.Series) -> dict[str, pd.Series]:
    """The dates by each format, with NaT where it does not fit. A date with no year is in 2000."""
    codes, distinct = pd.factorize(days)
    readings = {}
    for letters in FORMATS:
        text, form = (
            (distinct, letters) if "y" in letters.lower() else (distinct + " 2000", letters + "Y")
        )
        dates = pd.to_datetime(text, format=" ".join("%" + c for c in form), errors="coerce")
        readings[letters] = pd.Series(dates[codes], days.index)
    # 13/02/24 could be in 2013, but that is in question only if its years would vary less.
    first, last = readings["ymd"].dt.year.nunique(), readings["ymd"].dt.day.nunique()
    if first >= last and any(readings[f].count() == len(days) for f in ("dmy", "mdy")):
        readings["ymd"] = readings["ymd"][:0]
    return readings


def _order(letters: str) -> str:
    return letters.lower().replace("b", "m")


def _time_of_day(clock: pd.Series) -> pd.Series:
    """Seconds since midnight, in UTC if an offset is given. A zone's name is disregarded."""
    clock = clock.str.replace(" [A-Z]{3,4}$", "", regex=True)
    times = pd.to_datetime("1970-01-01 " + clock, format="mixed", utc=True, errors="coerce")
    return (times - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
