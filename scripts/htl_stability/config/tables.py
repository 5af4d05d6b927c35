"""The keys of a `kind: table` population."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from htl_stability.config.values import Keyword, Section, Text, Texts

SourceModel = Keyword[Literal["ridge", "svr", "tree", "boosting"]]
Separator = Annotated[
    str,
    Field(min_length=1, max_length=1),
    BeforeValidator(lambda v: "\t" if v in (r"\t", "tab") else v),
]


class TableFile(Section):
    path: Text
    sheet: Text | None = None
    separator: Separator | None = None
    decimal: Literal[".", ","] | None = None
    encoding: Text | None = None
    date_order: Keyword[Literal["dmy", "mdy", "ymd", "my", "md"]] | None = None


class SourceTable(TableFile):
    model: SourceModel = "ridge"


class TableOptions(TableFile):
    target: Text
    source: Texts | None = None
    source_table: SourceTable | None = None
    features: Texts | None = None
    ignore: Texts = []
    categorical: Texts = []
    weight: Text | None = None
    group: Text | None = None
    predict: Text | None = None
    positive: Text | None = None
    probabilities: bool | None = None
    scaling: Keyword[Literal["standard", "none"]] = "standard"
