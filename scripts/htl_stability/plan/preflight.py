"""Read the user's files once before any job starts, so that a fault in them costs no work."""

import json
import subprocess
import sys
from typing import Any

from htl_stability.cache.fingerprint import PACKAGE
from htl_stability.errors import InputError


def preflight(question: str, argument: Any) -> Any:
    """Ask another process, which keeps NumPy and a table's memory out of Snakemake's."""
    start = (
        f"import sys; sys.path.append({str(PACKAGE.parent)!r}); import {__name__} as p; p.main()"
    )
    done = subprocess.run(
        [sys.executable, "-P", "-c", start],
        input=json.dumps([question, argument]),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if done.returncode:
        raise InputError(
            done.stderr.strip() or f"reading the {question} was killed; out of memory?"
        )
    return json.loads(done.stdout.splitlines()[-1])


def main() -> None:
    question, argument = json.load(sys.stdin)
    try:
        if question == "table":
            from htl_stability.data.load import load_population

            population, _ = load_population("htl_stability.data.user_table", argument)
            print("\n" + json.dumps(population.x.shape))
        else:
            from htl_stability.conjectures import load_conjectures

            print("\n" + json.dumps(len(load_conjectures(argument))))
    except InputError as error:
        sys.exit(str(error))
