"""Which column of a table each name in the config means."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from htl_stability.data.table.problems import Problems, quoted


@dataclass(frozen=True)
class Roles:
    """Positions of columns in the file."""

    values: dict[str, int]  # the target, and the source and weight if there are any
    features: list[int]
    listed: set[int]  # asked for by name, so never taken for a row index
    categorical: set[int]
    ignored: set[int]


def loose(name: str) -> str:
    """`name` without case, accents, spaces and the marks that stand for spaces."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.sub(r"[\s_.\-\u0300-\u036f\u200b\ufeff]", "", letters) or name.strip()


def is_unnamed(name: str) -> bool:
    """Whether a header is blank, or what pandas or R puts in place of a blank."""
    return bool(re.fullmatch(r"|unnamed:?[ _]?\d+(\.\d+)?|\.\.\.\d+", name, re.IGNORECASE))


def assign_roles(names: list[str], spec: Mapping[str, Any], problems: Problems) -> Roles:
    """Match the names in `spec` to the header: exactly if possible, and otherwise loosely."""
    exact: dict[str, list[int]] = {}
    similar: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        if name:
            exact.setdefault(name, []).append(position)
            similar.setdefault(loose(name), []).append(position)

    def find(key: str) -> list[int]:
        wanted = spec.get(key) or []
        found = []
        for name in [wanted] if isinstance(wanted, str) else wanted:
            matches = exact.get(name.strip()) or similar.get(loose(name), [])
            if not matches:
                problems.add(_unknown(name, key, names))
            elif len(matches) > 1 and not (key == "ignore" and name.strip() in exact):
                options = " or ".join(f"{quoted(names[i])} (column {i + 1})" for i in matches)
                problems.add(
                    f"`{key}` names {quoted(name)}, which could be {options}. "
                    "Give the columns different names, and write one exactly."
                )
            found += matches
        return list(dict.fromkeys(found))

    values = {key: found[0] for key in ("target", "source", "weight") if (found := find(key))}
    features, ignored, categorical = find("features"), find("ignore"), find("categorical")
    problems.raise_any()

    claims = {key: [position] for key, position in values.items()}
    claims |= {"features": features, "categorical": categorical, "ignore": ignored}
    first_claim: dict[int, str] = {}
    for key, positions in claims.items():
        for position in positions:
            other = first_claim.setdefault(position, key)
            if other != key and other in values:
                problems.add(
                    f"is named by both `{other}` and `{key}`. Remove it from one.",
                    column=names[position],
                )
    listed = {*features, *categorical}
    if spec.get("features") is None:
        features = [i for i in range(len(names)) if i not in values.values()]
    left_out = set(ignored)
    features = [i for i in features if i not in left_out]
    for name, count in Counter(names[i] for i in features).items():
        if name and count > 1:
            places = " and ".join(str(i + 1) for i in exact[name])
            problems.add(
                f"columns {places} have the same name. Rename one, or add the name to `ignore`.",
                column=name,
            )
    problems.raise_any()
    return Roles(values, features, listed, set(categorical), left_out)


def _unknown(name: str, key: str, names: list[str]) -> str:
    message = f"there is no column {quoted(name)}, which `{key}` names."
    known = {loose(other): other for other in names if other}
    near = difflib.get_close_matches(loose(name), known, n=1)
    near += [other for other in known if loose(name) in other]
    if near:
        message += f" Did you mean {quoted(known[near[0]])}?"
    shown = ", ".join(quoted(other) for other in names[:12]) + (", ..." if names[12:] else "")
    message += f" The columns are {shown}."
    if len(names) == 1:
        message += " If there should be more, set `separator`."
    return message
