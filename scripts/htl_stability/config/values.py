"""The types of config values. They accept what YAML and `--config` make of ordinary typing."""

import math
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator

from htl_stability import limits

T = TypeVar("T")


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


def _number(value: Any) -> Any:
    """YAML reads 1e-3 as text, and yes as a boolean."""
    if isinstance(value, bool):
        raise ValueError(f"must be a number, not {str(value).lower()}")
    if isinstance(value, str):
        try:
            return int(value) if value.strip().isdigit() else float(value)
        except ValueError:
            raise ValueError(f"must be a number, not {value!r}") from None
    return value


def _text(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(
            "YAML reads yes, no, on, off, true and false as booleans: put it in quotes"
        )
    return str(value) if isinstance(value, int | float) else value


def folded(value: Any) -> Any:
    """A keyword in any letter case."""
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    """One value stands for a list of one, and `20, 50` for a list of two."""
    if isinstance(value, str) and ", " in value:
        return [part.strip() for part in value.split(", ")]
    return value if isinstance(value, list | tuple) else [value]


def _distinct(values: list[Any]) -> list[Any]:
    """Sorted, so that the order of typing reruns nothing. Words come before numbers but `none`."""
    for position, value in enumerate(values):
        if value in values[:position]:
            raise ValueError(f"lists {value} twice")
    return sorted(values, key=lambda v: {"auto": -1, "1/lambda": -1, "none": math.inf}.get(v, v))


def _clip(value: Any) -> str | float:
    word = folded(value)
    if word in (None, "none", "inf", "infinity", "∞", math.inf):
        return "none"
    if word == "auto":
        return word
    try:
        if 0 < (number := float(_number(value))) < 1e100:
            return number
    except (TypeError, ValueError):
        pass
    raise ValueError(f"must be auto, none or a number above 0, not {value!r}")


def _whole_or(word: str, least: int, most: int) -> PlainValidator:
    def check(value: Any) -> str | int:
        if isinstance(value, str) and value.replace(" ", "").lower() == word:
            return word
        try:
            if least <= (number := _number(value)) <= most and number % 1 == 0:
                return int(number)
        except (TypeError, ValueError):
            pass
        raise ValueError(
            f"must be {word} or a whole number from {least} to {most:,}, not {value!r}"
        )

    return PlainValidator(check, json_schema_input_type=int | Literal[word])


def _name(value: str) -> str:
    plain = value.isascii() and all(c.isalnum() or c in "_-." for c in value)
    if not (plain and value[:1].isalnum() and len(value) <= 60):
        raise ValueError(
            f"the name {value!r} becomes a file name, so it must start with a letter or digit and "
            "hold at most 60 of A-Z, a-z, 0-9, _, - and ."
        )
    return value


def _folder(value: str) -> str:
    if not all(c.isalnum() or c in "_-./ " for c in value):
        raise ValueError(f"{value!r} may hold only letters, digits, spaces, _, -, . and /")
    return value


Real = Annotated[float, BeforeValidator(_number)]
Whole = Annotated[int, BeforeValidator(_number)]
Text = Annotated[str, BeforeValidator(_text), Field(min_length=1)]
Texts = Annotated[list[Text], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
Name = Annotated[str, BeforeValidator(_text), AfterValidator(_name)]
Folder = Annotated[Text, AfterValidator(_folder)]
Keyword = Annotated[T, BeforeValidator(folded)]
Several = Annotated[list[T], BeforeValidator(_listed)]
Grid = Annotated[Several[T], Field(min_length=1, max_length=limits.GRID), AfterValidator(_distinct)]

Seed = Annotated[Whole, Field(ge=0)]
SampleSize = Annotated[Whole, Field(ge=2, le=10**7)]
Lambda = Annotated[Real, Field(ge=1e-13, le=1e9)]
Clip = Annotated[
    str | float, PlainValidator(_clip, json_schema_input_type=float | Literal["auto", "none"])
]
Replicates = Annotated[str | int, _whole_or("exact", 2, 10**8)]
Dimension = Annotated[str | int, _whole_or("1/lambda", 1, limits.FEATURES)]
