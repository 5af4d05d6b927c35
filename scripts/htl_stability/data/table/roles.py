"""Which column of a table each name in the config means."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from htl_stability.data.table.problems import Faults, Fix, TableError, quoted


class Roles(NamedTuple):
    """The positions in the file of the columns under each key."""

    target: list[int]
    source: list[int]
    weight: list[int]
    group: list[int]
    categorical: list[int]
    ignore: list[int]
    features: list[int]
    listed: set[int]  # asked for by name, so never taken for a row index


def loose(name: str) -> str:
    """`name` without case, accents, spaces and the marks that stand for spaces."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.sub(r"[\s_.\-\u0300-\u036f\u200b\ufeff]", "", letters) or name.strip()


def is_unnamed(name: str) -> bool:
    """Whether a header is blank, or what pandas or R puts in place of a blank."""
    return bool(re.fullmatch(r"|unnamed:?[ _]?\d+(\.\d+)?|\.\.\.\d+", name, re.IGNORECASE))


def names_under(spec: Mapping[str, Any], key: str) -> list[str]:
    return [spec[key]] if isinstance(spec.get(key), str) else list(spec.get(key) or [])


def assign_roles(file: str, names: list[str], spec: Mapping[str, Any]) -> Roles:
    """Match the names in `spec` to the header: exactly if possible, and otherwise loosely."""
    faults, similar = Faults(), [loose(name) for name in names]
    found: dict[str, list[int]] = {key: [] for key in Roles._fields[:-1]}
    for key, positions in found.items():
        for name in dict.fromkeys(names_under(spec, key)):
            with faults.noting():
                positions += _find(file, name, key, names, similar)
    single = {i: key for key in ("weight", "source", "target") for i in found[key]}
    for key, positions in found.items():
        for i in (i for i in positions if single.get(i, key) != key):
            both = f"is named by both `{single[i]}` and `{key}`. Remove it from one."
            faults.append(TableError(f"{file}, column {quoted(names[i])}: {both}"))

    listed = {*found["features"], *found["categorical"]}
    left_out = {*single, *found["ignore"], *set(found["group"]) - listed}
    chosen = range(len(names)) if spec.get("features") is None else found["features"]
    found["features"] = [i for i in dict.fromkeys(chosen) if i not in left_out]
    for name, count in Counter(names[i] for i in found["features"]).items():
        if name and count > 1:
            places = " and ".join(str(i + 1) for i, other in enumerate(names) if other == name)
            twice = f"columns {places} have the same name. Rename one, or add the name to `ignore`."
            faults.append(
                TableError(f"{file}, column {quoted(name)}: {twice}", Fix("ignore", [name]))
            )
    faults.raise_any()
    return Roles(**found, listed=listed)


def _find(file: str, name: str, key: str, names: list[str], similar: list[str]) -> list[int]:
    among, wanted = (names, name.strip()) if name.strip() in names else (similar, loose(name))
    matches = [i for i, other in enumerate(among) if other == wanted]
    if len(matches) == 1 or (key == "ignore" and among is names):
        return matches
    if matches:
        options = " or ".join(f"{quoted(names[i])} (column {i + 1})" for i in matches)
        raise TableError(
            f"{file}: `{key}` names {quoted(name)}, which could be {options}. "
            "Give the columns different names, and write one exactly."
        )
    near = difflib.get_close_matches(wanted, similar, n=1) + [s for s in similar if wanted in s]
    guess = [names[similar.index(other)] for other in near[:1]]
    shown = ", ".join(map(quoted, names[:12])) + ", ..." * (len(names) > 12)
    raise TableError(
        f"{file}: there is no column {quoted(name)}, which `{key}` names. "
        + "".join(f"Did you mean {quoted(other)}? " for other in guess)
        + f"The columns are {shown}."
        + " If there should be more, set `separator`." * (len(names) == 1),
        Fix(key, guess) if guess and key in ("target", "weight", "group") else None,
    )
