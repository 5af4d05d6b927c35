"""Answer the planner's questions about the user's files. Each imports only what it needs."""

import json
import sys
from pathlib import Path

from htl_stability.cache.fingerprint import pins
from htl_stability.errors import InputError

AT_START = set(sys.modules)


def table(options: str) -> tuple[tuple[int, ...], int]:
    """Its points and features, and its rows without a target."""
    from htl_stability.data.load import load_population

    population, data = load_population("htl_stability.data.user_table", json.loads(options))
    return population.x.shape, data.unlabelled


def new_rows(options: str) -> None:
    from htl_stability.data.user_table import load_new_rows

    load_new_rows(json.loads(options))


def conjectures(path: str) -> tuple[bool, list[str]]:
    """Whether any is a rate, and the files of the imported modules whose versions go unwatched."""
    from htl_stability.conjectures import load_conjectures

    rates = any(each.rate for each in load_conjectures(path))
    watched = {*sys.stdlib_module_names, *pins("numerics"), *pins("tables"), "htl_stability"}
    files = {
        Path(file).resolve()
        for name, module in list(sys.modules.items())
        if name not in AT_START and name.partition(".")[0] not in watched
        if (file := getattr(module, "__file__", None))
    }
    here = Path.cwd().resolve()
    return rates, sorted(str(f.relative_to(here) if f.is_relative_to(here) else f) for f in files)


def claims(path: str) -> list[str]:
    from htl_stability.conjectures import load_conjectures
    from htl_stability.trial.claims import CLAIMS

    own = [each.claim() for each in load_conjectures(path or None)]
    return [claim.id for claim in (*CLAIMS, *own)]


def main() -> None:
    question, argument = json.load(sys.stdin)
    try:
        reply = None, globals()[question](argument)
    except InputError as error:
        reply = str(error), None  # type: ignore[assignment]
    print("\n" + json.dumps(reply))
