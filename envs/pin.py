"""Regenerate the pinned conda environments and requirements.lock: `make pins`.

Each envs/direct/NAME.yaml is solved for linux-64 into envs/NAME.yaml. The pip lock is then held to
the same versions, so both ways of running the workflow use the same libraries.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

ENVS = Path(__file__).parent


def solve(direct: Path, scratch: str) -> list[dict[str, str]]:
    """Every package that conda would install for an environment file."""
    wanted = yaml.safe_load(direct.read_text())["dependencies"]
    command = ["conda", "create", "--dry-run", "--json", "--prefix", f"{scratch}/env"]
    answer = subprocess.check_output(
        [*command, "--override-channels", "--channel", "conda-forge", *wanted],
        env=os.environ | {"CONDA_SUBDIR": "linux-64", "CONDA_ADD_PIP_AS_PYTHON_DEPENDENCY": "0"},
    )
    return sorted(json.loads(answer)["actions"]["LINK"], key=lambda package: package["name"])


def main() -> None:
    constraints = set()
    with tempfile.TemporaryDirectory() as scratch:
        for direct in sorted((ENVS / "direct").glob("*.yaml")):
            lines = [
                f"# Solved from direct/{direct.name} for linux-64 by `make pins`.",
                "channels: [conda-forge]",
                "dependencies:",
            ]
            for package in solve(direct, scratch):
                name, version, build = package["name"], package["version"], package["build_string"]
                lines.append(f"  - {name}={version}={build}")
                # Snakemake caps `packaging` below conda's version.
                if "py" in build and name not in {"python", "packaging"}:
                    pypi_name = name.removesuffix("-base").removesuffix("-core")
                    constraints.add(f"{pypi_name}=={version}")
            (ENVS / direct.name).write_text("\n".join(lines) + "\n")
        held = Path(scratch, "constraints.txt")
        held.write_text("\n".join(sorted(c for c in constraints if c[0].isalpha())))
        options = "--extra dev --generate-hashes --universal --no-header --no-annotate --quiet"
        command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", *options.split()]
        subprocess.check_call(
            [*command, "--python-version=3.11", "-c", str(held), "-o", "requirements.lock"],
            cwd=ENVS.parent,
        )


if __name__ == "__main__":
    main()
