"""The answer for a real task, in words: what workflow/report/advice.html shows.

Only the intervals of methods.csv give verdicts. The learning curves' errors are those of the
simulation, and say nothing of the table's own luck.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from htl_stability.cache.evaluated import Evaluated
from htl_stability.cache.storage import read_json
from htl_stability.estimates import assessment
from htl_stability.estimates.assessment import Assessment, Predicted, Row, decide
from htl_stability.report.formats import number

WORDS = {
    "source": "Keep the old model",
    "recalibrated": "Recalibrate it",
    "target": "Ridge without it",
    "feature": "Ridge with it as a feature",
    "htl": "Ridge on its errors (HTL)",
    "weighted": "The new model",
}
WORDS_WITHOUT_SOURCE = {"target": "Ridge", "htl": "Ridge that shrinks towards 0"}
FINDINGS = {
    "switch": "Use the new model: {error}, against {against} for {old}.",
    "keep": "Keep {old}: {error}, and the new model's is no lower.",
    "unclear": "There is no clear gain over {old}. The new model is the likelier winner: {error}, "
    "against {against}.",
    "unconfirmed": "The new model beats {old} within the table's dates, but the latest rows do not "
    "confirm it: {error}, against {against}.",
    "no source": "There is no old model, so nothing is transferred. Use the new model: {error}.",
}


def ranged(value: float, low: float, high: float) -> tuple[str, str]:
    """A value and its interval, to the decimals that give the half-width two digits."""
    texts, half = [number(each) for each in (value, low, high)], min(value - low, high - value)
    if half > 1e-5 and max(abs(low), abs(high)) < 1e7:
        places = 1 - math.floor(math.log10(half))
        rounded = (round(each, places) + 0.0 for each in (value, low, high))
        texts = [f"{each:,.{max(places, 0)}f}".replace("-", "−") for each in rounded]
    return texts[0], f"{texts[1]} to {texts[2]}"


def listed(names: list[str], most: int = 4) -> str:
    quoted = [f"“{name}”" for name in names[:most]] + [f"{len(names) - most} more"] * (
        len(names) > most
    )
    return " and ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))


@dataclass
class Answer:
    experiment: Evaluated
    predictions: str | None
    """The bundle of `stages.predict`."""

    def __post_init__(self) -> None:
        self.name, self.title = self.experiment.name, self.experiment.title
        self.about, self.own = self.experiment.about, self.experiment.about["kind"] == "table"
        self.facts = Assessment.restored(read_json(self.experiment.bundle, "assessment"))
        self.methods = self.experiment.table("methods").to_dict("records")
        self.decision = decide(self.methods, self.facts)
        self.advises = self.decision.verdict != "too small"

    @cached_property
    def predicted(self) -> Predicted | None:
        return Predicted(**read_json(self.predictions, "predicted")) if self.predictions else None

    def method(self, name: str) -> Row:
        return next(row for row in self.methods if row["method"] == name)

    def words(self, row: Row) -> str:
        kind, _, source = row["method"].partition(":")
        words = WORDS if self.facts.source_names else WORDS | WORDS_WITHOUT_SOURCE
        return f"Keep “{source}”" if source else words.get(kind, kind)

    def cell(self, row: Row, name: str) -> tuple[str, str]:
        return ranged(row[name], row[f"{name}_low"], row[f"{name}_high"])

    def outcome(self, row: Row, name: str) -> str:
        """The new model against this row's method."""
        if row[f"{name}_low"] > self.facts.slack:
            return "better"
        return "worse" if row[f"{name}_high"] < -self.facts.slack else "no clear difference"

    @property
    def _old(self) -> str:
        name = self.decision.source and self.decision.source["method"].partition(":")[2]
        return f"the old model “{name}”" if name else "the old model"

    @property
    def advised(self) -> Row:
        source = self.decision.source
        return source if source and self.decision.verdict == "keep" else self.method("weighted")

    @property
    def _error(self) -> str:
        risk, bounds = self.cell(self.advised, f"{self.decision.where}risk")
        its = "on the latest rows its" if self.decision.where else "its expected"
        return f"{its} squared error is {risk} (95% interval {bounds})"

    @property
    def finding(self) -> str:
        """What to use, and its error."""
        if not self.advises:
            return (
                "The table is too small to compare methods, so there is no advice. That takes "
                f"{assessment.FEWEST_ROWS} different rows, in at least {assessment.FEWEST_GROUPS} "
                "independent groups of about equal weight."
            )
        verdict, source = self.decision.verdict, self.decision.source
        against = source and self.cell(source, f"{self.decision.where}risk")[0]
        text = FINDINGS[verdict].format(old=self._old, error=self._error, against=against)
        if verdict == "switch" and self.facts.transfer:
            _, low, high = self.facts.transfer
            helps = "makes it worse" if high < -self.facts.slack else "does not clearly help it"
            helps = "clearly helps it" if low > self.facts.slack else helps
            text += f" Against learning from these rows alone, building on the old model {helps}."
        text = " ".join([text, *self._doubts()])
        if self.facts.reproducing:
            names = listed(self.facts.reproducing)
            return f"First check {names}, from which the target follows almost exactly. {text}"
        return text

    def _best_ahead(self) -> Row | None:
        """The best method on the latest rows, if it clearly beats the new model there."""
        best = min(self.methods, key=lambda row: row["latest_risk"])
        clear = self.outcome(best, "latest_gain") == "worse"
        return best if clear and best is not self.advised else None

    def _doubts(self) -> Iterator[str]:
        """Why a gain over the old model may mean less than it seems to."""
        facts, old = self.facts, self.decision.source
        assert facts.over_average
        if self.decision.verdict != "keep" and facts.over_average[1] <= facts.slack:
            yield "But the new model does not clearly beat predicting the average for every row."
        if self.decision.where and (rival := self._best_ahead()) is not None:
            risk, bounds = self.cell(rival, "latest_risk")
            yield (
                f"For later dates, prefer “{self.words(rival)}”: on the latest rows it does "
                f"clearly better than the new model, with {risk} (95% interval {bounds})."
            )
        if not (old and self.own):
            return
        if old["risk_low"] > facts.variance > self.method("recalibrated")["risk"]:
            meant = "is in the target's units"
            if facts.classes:
                meant = (
                    f"gives labels, or the probability of “{facts.classes.positive}” from 0 to 1"
                )
            yield f"Check that {self._old} {meant}: it beats the average only once recalibrated."

    @property
    def stakes(self) -> str:
        """The paired gain over the old model, or with no clear gain what each choice could cost."""
        old = self.decision.source
        if old is None:
            return ""
        name, where = (
            f"{self.decision.where}gain",
            " on the latest rows" * bool(self.decision.where),
        )
        gain, bounds = self.cell(old, name)
        text = f"The new model's gain over {self._old}{where} is {gain} (95% interval {bounds})."
        if self.decision.verdict == "switch":
            return text
        keeping, switching = (
            number(max(cost, 0), 2) for cost in (old[f"{name}_high"], -old[f"{name}_low"])
        )
        return (
            f"{text} So keeping the old model could add up to {keeping} to the squared error, "
            f"and switching up to {switching}."
        )

    @property
    def typical(self) -> str:
        """The advised model's root mean squared error."""
        return number(math.sqrt(self.advised[f"{self.decision.where}risk"]))

    def warnings(self) -> Iterator[str]:
        facts = self.facts
        if facts.reproducing:
            yield (
                f"The target follows almost exactly from {listed(facts.reproducing)}. If you would "
                "not know that when you need a prediction, list it under ignore and run again: "
                "until then every error here is too low."
            )
        if self.decision.drifts and facts.latest:
            yield (
                f"The data change with time. Learnt from earlier rows, a model's error from "
                f"{facts.latest.start} on is clearly above that by leave-one-out, which fills in "
                "between known dates. So the advice quotes the latest rows. Further ahead, the "
                "error may be larger still."
            )
        if self.advises:
            for row in self.methods:
                if self.outcome(row, "gain") == "worse" and not row["method"].startswith("source"):
                    yield f"“{self.words(row)}” does clearly better here than the new model."
        if (new := self.predicted) and new.outside:
            yield (
                f"New rows outside the range of the labelled ones: {new.outside:,} of "
                f"{new.rows:,}, in {listed(new.columns)}. Their intervals may be too narrow."
            )

    @property
    def transfer(self) -> str:
        if not self.facts.transfer:
            return ""
        value, bounds = ranged(*self.facts.transfer)
        return f"Its gain over the same model without a source is {value} (95% interval {bounds})."

    @property
    def doubling(self) -> str:
        assert self.facts.doubling
        gain, low, high = self.facts.doubling
        rows, (value, bounds) = self.facts.distinct, ranged(gain, low, high)
        bought = "a gain of" if low > self.facts.slack else "no clear gain:"
        return (
            f"The last doubling of labels, from {rows // 2:,} to {rows:,}, bought it {bought} "
            f"{value} in squared error (95% interval {bounds})."
        )

    @cached_property
    def curves(self) -> list[dict[Any, Any]]:
        """The rows of transfer.csv, each with the cell at leave-one-out's median λ."""
        rows, cells = self.experiment.table("transfer").to_dict("records"), self.experiment.cells
        cells = cells[cells["clip_rule"] == cells["clip_rule"].iloc[0]]
        for row in rows:
            own = cells[cells["m"] == row["m"]]
            lam, risks = min(row["htl_lambda"], own["lambda"].max()), own["risk"].to_numpy()
            row["cell"] = own[own["lambda"] == lam].iloc[0].to_dict()
            # Leave-one-out often picks the grid's edge, and the risk has not levelled off there.
            falling = len(risks) < 2 or risks[0] < 0.99 * risks[1]
            row["wants_smaller_lambda"] = row["htl_picks_smallest"] > 0.25 and falling
        return rows
