"""Answer the planner's questions about the user's files. Each imports only what it needs."""

import json
import sys

from htl_stability.errors import InputError


def table(options: str) -> tuple[int, ...]:
    from htl_stability.data.load import load_population

    return load_population("htl_stability.data.user_table", json.loads(options))[0].x.shape


def conjectures(path: str) -> int:
    from htl_stability.conjectures import load_conjectures

    return len(load_conjectures(path))


def main() -> None:
    question, argument = json.load(sys.stdin)
    try:
        reply = None, globals()[question](argument)
    except InputError as error:
        reply = str(error), None  # type: ignore[assignment]
    print("\n" + json.dumps(reply))
