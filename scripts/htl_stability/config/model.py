"""The config as a typed model. docs/config.md describes every key."""

import json
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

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
"""Quantiles, histograms and the transfer table use at most this many replicates of a cell."""

Inches = Annotated[Real, Field(ge=2, le=20)]
TransferReplicates = Annotated[Whole, Field(ge=2, le=KEPT)]
EmptyIsFine = BeforeValidator(lambda value: {} if value is None else value)


class Experiment(Section):
    population: PopulationConfig
    title: Annotated[Text, Field(max_length=80)] | None = None
    m: Grid[SampleSize] = [20, 50, 100]
    lambdas: Grid[Lambda] = Field([1e-4, 1e-3, 1e-2, 0.1, 1.0], alias="lambda")
    clip: Annotated[Grid[Clip], Field(max_length=10)] = ["auto", "none"]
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
    replicates: Replicates = 2000
    transfer_replicates: TransferReplicates = 1000
    delta: Annotated[Real, Field(ge=1e-9, le=0.999)] = 0.05
    results: Folder = "results"
    conjectures: Text | None = None
    experiments: Annotated[dict[Name, Experiment], Field(min_length=1)]
    search: Annotated[Search | None, BeforeValidator(lambda v: None if v is False else v or {})] = (
        None
    )
    style: Annotated[Style, EmptyIsFine] = Field(default_factory=Style)
    figures: Annotated[dict[Name, Figure], EmptyIsFine] = {}


def schema() -> dict[str, Any]:
    """The JSON Schema in config/schema.json, for editors."""
    return Config.model_json_schema()


if __name__ == "__main__":
    print(json.dumps(schema(), indent=1))
