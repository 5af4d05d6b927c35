"""What `init` says about a table that it cannot read: every fault, then a command that works."""

import itertools
import shlex
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from htl_stability.data.table.problems import LISTS, TableError

Options = Mapping[str, Any]
"""The arguments of `init`, by the names of their flags."""
MOST_ROUNDS = 5  # one fault can hide another: the encoding, the sheet, a name, then the columns


def refusal(options: Options, error: TableError, check: Callable[[Options], object]) -> str:
    """Each command that it offers has passed `check`."""
    faults, working = _explore(options, error, check, MOST_ROUNDS)
    if not working:
        last = "Correct this, then run again:"
    elif len(working) == 1:
        last = "Correct the file, or run:"
    else:
        last = "Run the one that is true of your file:"
    commands = (f"  {_command(fixed)}" for fixed in working or [options])
    return "\n".join([*dict.fromkeys(faults), "", last, "", *commands])


def _explore(
    options: Options, error: TableError, check: Callable[[Options], object], rounds: int
) -> tuple[list[str], list[Options]]:
    """The faults, with those that the fixes uncover, and the options that get past them all."""
    outcomes: list[tuple[list[str], list[Options]]] = []
    for fixed in _with_fixes(options, error) if rounds else ():
        try:
            check(fixed)
            outcomes.append(([], [fixed]))
        except TableError as further:
            outcomes.append(_explore(fixed, further, check, rounds - 1))
    uncovered, _ = max(outcomes, key=lambda outcome: bool(outcome[1]), default=([], []))
    return error.faults + uncovered, [fixed for _, working in outcomes for fixed in working]


def _with_fixes(options: Options, error: TableError) -> Iterator[Options]:
    if None in error.fixes:
        return
    settings = error.settings()
    lists = {key: [*options.get(key, []), *settings.pop(key)] for key in LISTS if key in settings}
    for choice in itertools.product(*settings.values()):
        if (fixed := {**options, **lists, **dict(zip(settings, choice, strict=True))}) != options:
            yield fixed


def _command(options: Options) -> str:
    path = options["path"]
    words = ["htl-stability", "init", f"./{path}" if path.startswith("-") else path]
    for key, value in options.items():
        flag, values = "--" + key.replace("_", "-"), value if isinstance(value, list) else [value]
        if key == "source" or any(value.startswith("-") for value in values):
            words += [
                part for v in values for part in ([f"{flag}={v}"] if v[0] == "-" else [flag, v])
            ]
        elif key != "path":
            words += [flag, *values]
    return shlex.join(words)
