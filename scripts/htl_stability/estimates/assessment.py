"""What is known of a real task beside its rows of methods.csv, and the decision that follows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from htl_stability.populations.dataset import Classes

FEWEST_ROWS, FEWEST_GROUPS = 10, 5
"""Below either, the intervals are too rough for advice. Unequal weights count as fewer groups."""
DRIFT = 1.1
"""The data drift if the latest rows' risk is clearly above this multiple of leave-one-out's."""

Row = Mapping[Any, Any]
"""A row of methods.csv."""


class Latest(NamedTuple):
    """The rows that were also scored from earlier ones."""

    column: str
    start: str
    rows: int
    shared_groups: bool
    """Whether their groups are among the earlier rows too."""


@dataclass(frozen=True)
class Assessment:
    rows: int
    """Those that have any weight."""
    distinct: int
    """The rows, less copies."""
    groups: int
    independent: float
    folds: int
    variance: float
    source_names: list[str]
    classes: Classes | None
    reproducing: list[str]
    """The features that give the target almost exactly."""
    source_weights: Sequence[float] = ()
    doubling: tuple[float, float, float] | None = None
    """The risk with half the groups less that with all, and its interval."""
    transfer: tuple[float, float, float] | None = None
    """The risk of `weighted` without the sources less that with them, and its interval."""
    over_average: tuple[float, float, float] | None = None
    """The risk of predicting the average less that of `weighted`, and its interval."""
    latest: Latest | None = None

    @property
    def slack(self) -> float:
        """A gain below this is rounding."""
        return 1e-12 * (self.variance or 1)

    @classmethod
    def restored(cls, values: dict[str, Any]) -> "Assessment":
        """From its JSON."""
        plain = cls(**values)
        classes, latest = plain.classes, plain.latest
        return replace(
            plain, classes=classes and Classes(*classes), latest=latest and Latest(*latest)
        )


class Predicted(NamedTuple):
    """The new rows."""

    rows: int
    level: float
    outside: int
    """How many lie outside the labelled rows' range in some column."""
    columns: list[str]
    """Those columns, the one with most such rows first."""


class Decision(NamedTuple):
    verdict: Literal["too small", "no source", "keep", "unclear", "unconfirmed", "switch"]
    """`unconfirmed` is a clear gain by leave-one-out that the latest rows do not bear out."""
    source: Row | None = None
    """The source with the least risk, of those on which the verdict turns."""
    drifts: bool = False
    """Whether the error on the latest rows is clearly above that by leave-one-out."""

    @property
    def where(self) -> str:
        """The prefix of the columns of methods.csv that the advice quotes."""
        return "latest_" * (self.drifts or self.verdict == "unconfirmed")


def decide(rows: Sequence[Row], about: Assessment) -> Decision:
    """Switch only on a clear gain over every source, and keep one whose risk is no higher."""
    if about.distinct < FEWEST_ROWS or about.independent < FEWEST_GROUPS - 1e-9:
        return Decision("too small")
    new = next(row for row in rows if row["method"] == "weighted")
    sources = [row for row in rows if row["method"].partition(":")[0] == "source"]
    slack = about.slack

    def drifts(row: Row) -> bool:
        return bool(about.latest and row["latest_risk_low"] > DRIFT * row["risk"] + slack)

    if not sources:
        return Decision("no source", None, drifts(new))
    best = min(sources, key=lambda row: row["risk"])
    late = drifts(new) or (best["gain"] <= slack and drifts(best))
    if unclear := [row for row in sources if row["gain_low"] <= slack]:
        where = "latest_" * late
        best = min(sources, key=lambda row: row[f"{where}risk"])
        if best[f"{where}gain"] <= slack:
            return Decision("keep", best, late)
        return Decision("unclear", min(unclear, key=lambda row: row[f"{where}risk"]), late)
    needed = "latest_gain_low" if late else "latest_gain"
    if about.latest and (doubted := [row for row in sources if row[needed] <= slack]):
        return Decision("unconfirmed", min(doubted, key=lambda row: row["latest_risk"]), late)
    return Decision("switch", best, late)
