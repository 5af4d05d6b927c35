"""The command that runs a job, and the server that starts local jobs quickly."""

import os
import socket
import subprocess
import sys
from typing import Any

from htl_stability.cache.fingerprint import PACKAGE


def uses_conda(workflow: Any) -> bool:
    return any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)


def launcher(workflow: Any) -> list[str]:
    # Under conda, -I hides the host's PYTHONPATH and user site-packages.
    python = ["python", "-I"] if uses_conda(workflow) else [sys.executable, "-P"]
    return [*python, str(PACKAGE / "stages" / "launch.py")]


def start_server(workflow: Any) -> subprocess.Popen[bytes] | None:
    """Start `stages.warm` where forking is safe and all jobs share this Python. Keep the result."""
    os.environ.pop("HTL_STABILITY_SERVER", None)
    if sys.platform != "linux" or uses_conda(workflow) or not workflow.local_exec:
        return None
    os.environ["HTL_STABILITY_SERVER"] = address = f"htl-stability-{os.urandom(8).hex()}"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"\0{address}")  # a name without a file, so a crash leaves nothing behind
        listener.listen(socket.SOMAXCONN)
        command = [*launcher(workflow), "--serve", str(listener.fileno())]
        return subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])
