"""The config's `population` section: one model a kind, each naming the module that builds it."""

import itertools
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from htl_stability.config.tables import SourceModel, TableOptions
from htl_stability.config.values import (
    Dimension,
    Grid,
    Real,
    Section,
    Seed,
    Whole,
    folded,
)

Rows = Annotated[Whole, Field(ge=1, le=10**6)]
Size = Annotated[Real, Field(ge=0, le=1e6)]
DigitPair = tuple[Annotated[Whole, Field(ge=0, le=9)], Annotated[Whole, Field(ge=0, le=9)]]


class Variant(NamedTuple):
    """One population of an experiment, and the values of λ it is run at."""

    swept: dict[str, Any]
    settings: dict[str, Any]
    lambdas: list[float]

    @property
    def label(self) -> str:
        return " ".join(f"{key}={value}" for key, value in self.swept.items())


class Kind(Section):
    module: ClassVar[str] = "htl_stability.populations.synthetic"
    sweeps: ClassVar[tuple[str, ...]] = ()
    use_source: bool = True

    @property
    def has_source(self) -> bool:
        return self.use_source

    def variants(self, lambdas: list[float]) -> list[Variant]:
        """A population for each combination of swept settings, and for each λ if tied to it."""
        fixed, variants = self.model_dump(mode="json"), []
        for values in itertools.product(*(fixed[key] for key in self.sweeps)):
            settings = fixed | dict(zip(self.sweeps, values, strict=True))
            swept = {key: settings[key] for key in self.sweeps if len(fixed[key]) > 1}
            if isinstance(self, TiedToLambda):
                variants += [Variant(swept, settings | {"lam": lam}, [lam]) for lam in lambdas]
            elif settings.get("dimension") == "1/lambda":
                for lam in lambdas:
                    tied = settings | {"dimension": max(1, round(1 / lam))}
                    variants.append(Variant(swept, tied, [lam]))
            else:
                variants.append(Variant(swept, settings, lambdas))
        return variants


class Linear(Kind):
    sweeps = ("points", "dimension", "spectrum", "noise", "source_error")
    kind: Literal["linear"]
    points: Grid[Rows] = [2000]
    dimension: Grid[Dimension] = [10]
    spectrum: Grid[Annotated[Real, Field(ge=0, le=20)]] = [1.0]
    noise: Grid[Size] = [0.5]
    source_error: Grid[Size] = [0.5]
    seed: Seed = 0


class Sphere(Kind):
    sweeps = ("directions", "dimension")
    kind: Literal["sphere"]
    directions: Grid[Rows] = [500]
    dimension: Grid[Dimension] = ["1/lambda"]
    seed: Seed = 0


class RareErrors(Kind):
    sweeps = ("directions", "dimension", "probability")
    kind: Literal["rare_errors"]
    directions: Grid[Rows] = [20]
    dimension: Grid[Dimension] = [3]
    probability: Grid[Annotated[Real, Field(ge=0, le=1)]] = [0.01]
    seed: Seed = 0


class TiedToLambda(Kind):
    kind: Literal["rare_leverage", "lever"]


class Diabetes(Kind):
    module = "htl_stability.data.bundled"
    kind: Literal["diabetes"]
    source_sex: Annotated[Whole, Field(ge=1, le=2)] = 1
    model: SourceModel = "ridge"


class Digits(Kind):
    module = "htl_stability.data.bundled"
    kind: Literal["digits"]
    source_digits: DigitPair = (2, 7)
    target_digits: DigitPair = (6, 4)
    model: SourceModel = "svr"

    @model_validator(mode="after")
    def _disjoint(self) -> Self:
        if len({*self.source_digits, *self.target_digits}) < 4:
            raise ValueError("the four digits must differ, or the source would see target rows")
        return self


class Table(Kind, TableOptions):
    module = "htl_stability.data.user_table"
    kind: Literal["table"]

    @property
    def has_source(self) -> bool:
        return self.use_source and bool(self.source or self.source_table)


def _with_folded_kind(value: Any) -> Any:
    if isinstance(value, dict) and "kind" in value:
        return value | {"kind": folded(value["kind"])}
    return value


PopulationConfig = Annotated[
    Linear | Sphere | RareErrors | TiedToLambda | Diabetes | Digits | Table,
    Field(discriminator="kind"),
    BeforeValidator(_with_folded_kind),
]
