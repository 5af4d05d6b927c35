"""The config's `population` section, with one model for each kind."""

import itertools
from dataclasses import fields
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, Union, get_args

from pydantic import BeforeValidator, Field, create_model, model_validator

from htl_stability.config.tables import SourceModel, TableOptions
from htl_stability.config.values import Dimension, Grid, Keyword, Real, Section, Whole, folded
from htl_stability.populations.synthetic import synthetic

SYNTHETIC = ("linear", "heavy_tails", "sphere", "rare_errors", "rare_leverage", "lever")
"""The files of `populations.synthetic`."""

DigitPair = tuple[Annotated[Whole, Field(ge=0, le=9)], Annotated[Whole, Field(ge=0, le=9)]]


class Variant(NamedTuple):
    """One population of an experiment, and the values of λ it is run at."""

    swept: dict[str, Any]
    options: dict[str, Any]
    """Its keys in the config, with one value for each."""
    lambdas: list[float]

    @property
    def label(self) -> str:
        """The `setting` column of the tables."""
        return " ".join(f"{key}={value}" for key, value in self.swept.items())


class Kind(Section):
    module: ClassVar[str]
    """The module that builds it."""
    sweeps: ClassVar[tuple[str, ...]] = ()
    tied_to_lambda: ClassVar[bool] = False
    kind: str
    use_source: bool = True
    kernel: Keyword[Literal["linear", "rbf"]] = "linear"
    bandwidth: Annotated[Real, Field(ge=1e-3, le=1e3)] | None = None

    @model_validator(mode="after")
    def _bandwidth_of_a_kernel(self) -> Self:
        if self.bandwidth and self.kernel == "linear":
            raise ValueError("the linear kernel has no bandwidth: add kernel: rbf")
        return self

    @property
    def has_source(self) -> bool:
        return self.use_source

    def shape(self, options: dict[str, Any]) -> tuple[int, int] | None:
        """A variant's points and features, or None if only reading it can tell."""
        return None

    def variants(self, lambdas: list[float]) -> list[Variant]:
        """A population for each combination of swept keys, and for each λ if tied to it."""
        fixed, variants = self.model_dump(mode="json"), []
        for values in itertools.product(*(fixed[key] for key in self.sweeps)):
            options = fixed | dict(zip(self.sweeps, values, strict=True))
            swept = {key: options[key] for key in self.sweeps if len(fixed[key]) > 1}
            if self.tied_to_lambda:
                variants += [Variant(swept, options | {"lam": lam}, [lam]) for lam in lambdas]
            elif options.get("dimension") == "1/lambda":
                for lam in lambdas:
                    tied = options | {"dimension": max(1, round(1 / lam))}
                    variants.append(Variant(swept, tied, [lam]))
            else:
                variants.append(Variant(swept, options, lambdas))
        return variants


class Synthetic(Kind):
    def shape(self, options: dict[str, Any]) -> tuple[int, int]:
        made = synthetic(self.kind)
        return made(**{field.name: options[field.name] for field in fields(made)}).shape


def _synthetic_model(kind: str) -> type[Synthetic]:
    """The model whose keys are the fields of a synthetic population."""
    made, keys = synthetic(kind), dict[str, Any]()
    for field in (field for field in fields(made) if field.name != "lam"):
        number, (least, most) = get_args(field.type)
        value: Any = Annotated[Whole if number is int else Real, Field(ge=least, le=most)]
        value = Dimension if field.name == "dimension" else value
        swept = field.name != "seed"
        keys[field.name] = (Grid[value], [field.default]) if swept else (value, field.default)
    literal: Any = Literal[kind]
    model = create_model(made.__name__, __base__=Synthetic, kind=literal, **keys)
    model.module, model.sweeps = made.__module__, tuple(key for key in keys if key != "seed")
    model.tied_to_lambda = len(keys) < len(fields(made))
    return model


class Diabetes(Kind):
    module = "htl_stability.data.bundled"
    kind: Literal["diabetes"]
    source_sex: Annotated[Whole, Field(ge=1, le=2)] = 1
    model: SourceModel = "ridge"

    def shape(self, options: dict[str, Any]) -> tuple[int, int]:
        return 235, 10  # the larger of the two sexes


class Digits(Kind):
    module = "htl_stability.data.bundled"
    kind: Literal["digits"]
    source_digits: DigitPair = (2, 7)
    target_digits: DigitPair = (6, 4)
    model: SourceModel = "svr"

    def shape(self, options: dict[str, Any]) -> tuple[int, int]:
        return 365, 60  # about the largest of any pair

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


_MODELS = (*map(_synthetic_model, SYNTHETIC), Diabetes, Digits, Table)
PopulationConfig: Any = Annotated[
    Union[_MODELS],  # noqa: UP007
    Field(discriminator="kind"),
    BeforeValidator(_with_folded_kind),
]
