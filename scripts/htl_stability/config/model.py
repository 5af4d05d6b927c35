"""The config as a typed model. docs/config.md describes every key."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from htl_stability.config.figure_kinds import FIGURES
from htl_stability.config.populations import PopulationConfig
from htl_stability.config.values import (
    Clip,
    Folder,
    Grid,
    Keyword,
    Lambda,
    Name,
    Real,
    Replicates,
    SampleSize,
    Section,
    Seed,
    Several,
    Text,
    Whole,
)

KEPT = 20480
"""Quantiles and histograms use at most this many replicates of a cell."""
DEFAULT_REPLICATES = 2000
"""For a study that gives neither `replicates` nor `precision`."""

Inches = Annotated[Real, Field(ge=2, le=20)]
TransferReplicates = Annotated[Whole, Field(ge=2, le=KEPT)]
Precision = Annotated[Real, Field(ge=1e-5, le=0.5)]
MaxReplicates = Annotated[Whole, Field(ge=256, le=10**8)]
EmptyIsFine = BeforeValidator(lambda value: {} if value is None else value)


class Experiment(Section):
    population: PopulationConfig
    title: Annotated[Text, Field(max_length=80)] | None = None
    m: Grid[SampleSize] = [20, 50, 100]
    lambdas: Grid[Lambda] = Field([1e-4, 1e-3, 1e-2, 0.1, 1.0], alias="lambda")
    clip: Annotated[Grid[Clip], Field(max_length=10)] = ["auto", "none"]
    precision: Precision | None = None
    max_replicates: MaxReplicates | None = None
    replicates: Replicates | None = None
    transfer_replicates: TransferReplicates | None = None


class Search(Section):
    m: Grid[Annotated[Whole, Field(ge=2, le=12)]] = [2, 3, 6]
    points: Annotated[Whole, Field(ge=2, le=5)] = 3
    evaluations: Annotated[Whole, Field(ge=10, le=10**7)] = 3000


class FigureStyle(Section):
    column_width: Inches = 3.25
    column_gap: Annotated[Real, Field(ge=0, le=2)] = 0.25
    font_size: Annotated[Real, Field(ge=5, le=16)] = 8.0
    dpi: Annotated[Whole, Field(ge=50, le=1200)] = 200


class Style(FigureStyle):
    formats: Several[Keyword[Literal["pdf", "png", "svg"]]] = []


class Figure(Section):
    kind: Keyword[Literal[tuple(FIGURES)]]  # type: ignore[valid-type]
    experiments: Several[Name] = []
    m: SampleSize | None = None
    lam: Lambda | None = Field(None, alias="lambda")
    clip: Clip = "first"
    setting: Text | None = None
    note: Text | None = None
    style: Annotated[FigureStyle, EmptyIsFine] = Field(default_factory=FigureStyle)


class Config(Section):
    seed: Seed = 2013
    precision: Precision | None = None
    max_replicates: MaxReplicates | None = None
    replicates: Replicates | None = None
    transfer_replicates: TransferReplicates = 200
    delta: Annotated[Real, Field(ge=1e-9, le=0.999)] = 0.05
    results: Folder = "results"
    conjectures: Text | None = None
    experiments: Annotated[dict[Name, Experiment], Field(min_length=1)]
    search: Annotated[Search | None, BeforeValidator(lambda v: None if v is False else v or {})] = (
        None
    )
    style: Annotated[Style, EmptyIsFine] = Field(default_factory=Style)
    figures: Annotated[dict[Name, Figure], EmptyIsFine] = {}

    @model_validator(mode="after")
    def _replicates_or_precision(self) -> Self:
        """Side by side, `replicates` wins, so that it can be put on top of any config."""
        levels: list[Config | Experiment] = [self, *self.experiments.values()]
        for level in levels:
            if level.replicates:
                level.precision = None
        if not (self.replicates or self.precision):
            self.replicates = DEFAULT_REPLICATES
        return self

    def replicates_of(self, name: str) -> int | str | None:
        """An experiment's number of replicates, or `exact`, or None if it has a precision."""
        own = self.experiments[name]
        return None if own.precision else own.replicates or self.replicates

    def precision_of(self, name: str) -> float | None:
        own = self.experiments[name]
        return None if own.replicates else own.precision or self.precision


def schema() -> dict[str, Any]:
    """The JSON Schema in config/schema.json, for editors."""
    return Config.model_json_schema()


if __name__ == "__main__":
    print(json.dumps(schema(), indent=1))
