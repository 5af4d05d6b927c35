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
TIME_AND_WEEKDAY = r"[t ,]+\d\d?:\d\d.*|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+"
SPELLINGS = {  # what turns "march 1st, 2024" into "mar 1 2024"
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
    if matching(cells, rf"(?i)\d[-/. ]+\d|\d.*({MONTH})|({MONTH}).*\d").mean() >= 0.5:
        readings = _readings(cells)
        if readings.notna().any(axis=1).mean() >= 0.5:
            return _dates(cells, readings[letters := _format(cells, readings, order)], letters)
    return None


def _readings(cells: pd.Series) -> pd.DataFrame:
    """The days by each format, with NaT where it does not fit. A date with no year is in 2000."""
    codes, text = pd.factorize(cells.str.lower().str.replace(TIME_AND_WEEKDAY, "", regex=True))
    for pattern, plain in SPELLINGS.items():
        text = text.str.replace(pattern, plain, regex=True).str.strip()
    readings = {}
    for letters in FORMATS:
        form, year = " ".join("%" + letter for letter in letters), "y" not in letters.lower()
        days = pd.to_datetime(text + " 2000" * year, format=form + " %Y" * year, errors="coerce")
        readings[letters] = days[codes]
    return pd.DataFrame(readings, cells.index)


def _format(cells: pd.Series, readings: pd.DataFrame, order: str | None) -> str:
    """The one that fits most cells. Where several do and they disagree, `order` must choose."""
    counts = readings.count()
    fits = {_order(letters): letters for letters in counts.index[counts == counts.max()]}
    if order in fits:
        return fits[order]
    # 13/02/24 could be in 2013, if its years would vary less than its days or all be on a 1st.
    if len(fits) > 1 and fits.get("ymd") == "ymd":
        rival = readings["ymd"].dt
        if rival.year.nunique() >= rival.day.nunique() and rival.day.max() > 1:
            del fits["ymd"]
    reason = f"can be read in two ways. Set `date_order` to {' or '.join(fits)} (day, month, year)."
    differs = readings[[*fits.values()]].max(axis=1) > readings[[*fits.values()]].min(axis=1)
    refuse(cells, differs, reason, Fix("date_order", list(fits)))
    return next(iter(fits.values()))


def _dates(cells: pd.Series, days: pd.Series, letters: str) -> tuple[pd.Series, str, str]:
    years, dated = days.dt.year, "y" in letters.lower()
    if "y" in letters and years.max() - years.min() > 70:
        refuse(cells, years == years.max(), "could be in either century. Write four digits.")
    clock = cells.str.replace(r"^.*?(?:[T ,](\d\d?:\d\d.*))?$", r"\1", regex=True)
    seconds = (days - pd.Timestamp(1970 if dated else 2000, 1, 1)).dt.total_seconds()
    return (seconds + _time_of_day(clock)) / 86400, DATES if dated else DAYS, _order(letters)


def _order(letters: str) -> str:
    return letters.lower().replace("b", "m")


def _time_of_day(clock: pd.Series) -> pd.Series:
    """Seconds since midnight, in UTC if an offset is given. A zone's name is disregarded."""
    clock = clock.str.replace(" [A-Z]{3,4}$", "", regex=True)
    times = pd.to_datetime("1970-01-01 " + clock, format="mixed", utc=True, errors="coerce")
    return (times - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
