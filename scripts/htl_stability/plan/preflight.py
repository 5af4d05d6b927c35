"""Read the user's files once before any job starts, so that a fault in them costs no work."""

import json
import subprocess
import sys
from functools import cache
from typing import Any

from htl_stability.cache.fingerprint import PACKAGE
from htl_stability.errors import InputError


@cache
def preflight(question: str, argument: str) -> Any:
    """Ask `stages.preflight` in another process, which keeps NumPy and tables out of this one."""
    start = (
        f"import sys; sys.path.append({str(PACKAGE.parent)!r}); "
        "from htl_stability.stages.preflight import main; main()"
    )
    asked = json.dumps([question, argument]).encode()
    done = subprocess.run([sys.executable, "-P", "-c", start], input=asked, capture_output=True)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise InputError(said or f"reading the {question} was killed; out of memory?")
    problem, answer = json.loads(done.stdout.splitlines()[-1])
    if problem:
        raise InputError(problem)
    return answer
