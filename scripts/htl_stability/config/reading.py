"""Check a config, and say in the user's terms what is wrong with it."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from htl_stability import limits
from htl_stability.config.model import Config, schema
from htl_stability.errors import InputError, nearest


def refuse(problems: Iterable[str]) -> None:
    """Raise all the problems together, if there are any."""
    if listed := list(dict.fromkeys(problems)):
        raise InputError(
            "\n".join(["The config cannot be used:", *(f"  {p}" for p in listed[:20])])
        )


def _silent_slips(node: yaml.Node | None, path: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    """What YAML accepts but no one means: a repeated key, and 020 for sixteen."""
    if isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            here = (*path, str(key.value))
            if here in seen:
                yield key.start_mark.line, f"{'.'.join(here)}: this key is repeated"
            seen.add(here)
            yield from _silent_slips(value, here)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _silent_slips(item, path)
    elif node and node.tag.endswith(":int") and node.value[0] == "0" and len(node.value) > 1:
        reason = "has a leading zero; write numbers with no thousands comma and a decimal point"
        yield node.start_mark.line, f"{'.'.join(path)}: {node.value} {reason}"


def _excess(text: str) -> str | None:
    """What would make a config endless to read, found without expanding any alias."""
    sizes: dict[str, int] = {}  # of each finished anchor's value
    unfinished: list[tuple[str | None, int]] = []
    total = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        line = f"line {event.start_mark.line + 1}"  # type: ignore[union-attr]
        if isinstance(event, yaml.AliasEvent):
            if event.anchor in (anchor for anchor, _ in unfinished):
                return f"{line}: *{event.anchor} refers to the section that holds it"
            total += sizes.get(event.anchor or "", 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            unfinished.append((event.anchor, total))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = unfinished.pop()
            sizes[anchor or ""] = total - before
        elif isinstance(event, yaml.ScalarEvent):
            total += 1
        if len(unfinished) > limits.CONFIG_DEPTH:
            return f"{line}: sections and lists nest more than {limits.CONFIG_DEPTH} deep"
        if total > limits.CONFIG_VALUES:
            return (
                f"{line}: with aliases written out, there are over {limits.CONFIG_VALUES:,} values"
            )
    return None


def file_problems(file: str | Path) -> list[str]:
    """The problems that show only in a config's text."""
    try:
        text = Path(file).read_text(encoding="utf-8-sig")
        text = text.expandtabs() if Path(file).suffix == ".json" else text
        if excess := _excess(text):
            refuse([f"{file}, {excess}"])  # at once, since no other check would end
        tree = yaml.compose(text, yaml.SafeLoader)
    except (OSError, UnicodeError, yaml.YAMLError) as error:
        return [f"{file}: {error}"]
    return [f"{slip} ({file}, line {line + 1})" for line, slip in _silent_slips(tree, ())]


def _explained(error: ErrorDetails) -> str:
    place = [str(part) for part in error["loc"] if part != "[key]"]
    if len(place) > 3 and place[2] == "population":
        del place[3]  # pydantic puts the kind in the path
    if error["type"] == "extra_forbidden":
        whole = schema()
        keys = {key for part in (whole, *whole["$defs"].values()) for key in part["properties"]}
        reason = "unknown key" + (nearest(place[-1], keys) if place[-1] not in keys else " here")
    elif error["type"] == "missing":
        reason = "this key is required"
    elif error["type"] == "union_tag_not_found":
        reason = "needs a `kind`"
    elif error["type"] == "union_tag_invalid":
        place.append("kind")
        reason = f"must be one of {error['ctx']['expected_tags']}, not {error['ctx']['tag']!r}"
    elif error["type"] == "value_error":
        reason = str(error["ctx"]["error"])
    elif error["type"] in ("model_type", "model_attributes_type", "dict_type"):
        reason = "must be a section of indented `key: value` lines"
    else:
        reason = f"{error['msg'].replace('Input should', 'must')}, not {error['input']!r:.60}"
    return f"{'.'.join(place)}: {reason}"


def read_config(values: Mapping[str, Any], files: Iterable[str | Path] = ()) -> Config:
    """Validate the values that Snakemake merged from `files` and the command line."""
    problems = [problem for file in files for problem in file_problems(file)]
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        problems += map(_explained, error.errors())
    refuse(problems)
    return config
