"""The `htl-stability` command: the workflow in the current folder, or `init`."""

import argparse
import os
import sys
import tempfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from htl_stability.cache.fingerprint import WORKFLOW
from htl_stability.config.reading import file_problems, refuse
from htl_stability.errors import InputError

HELP = """\
Regenerate the figures, tables and report for the stability theory of hypothesis
transfer learning, in results/ under the current folder.

  htl-stability                          run ./config.yaml, or else the default study
  htl-stability --configfile quick.yaml  run a study of seconds
  htl-stability init data.csv --target price --source old_model
                                         write a config.yaml for your own table
  htl-stability prune                    delete cached work that the config does not use"""
EPILOG = """\
Every other argument goes to Snakemake, such as --dry-run, --sdm conda and
--config replicates=500. `htl-stability init --help` lists the options of init."""
BUNDLED_CONFIGS = ("quick.yaml", "paper.yaml")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="htl-stability",
        usage="%(prog)s [options] [Snakemake's arguments]\n       %(prog)s init TABLE [options]",
        description=HELP,
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    version = f"%(prog)s {metadata.version('htl-stability')}"
    parser.add_argument("--version", action="version", version=version)
    parser.add_argument("-c", "--cores", metavar="N", help="cores to use (default: all)")
    parser.add_argument(
        "--configfile",
        "--configfiles",
        metavar="FILE",
        nargs="+",
        action="extend",
        help="the study to run; quick.yaml and paper.yaml come with the package",
    )
    parser.add_argument(
        "--profile",
        action="append",
        default=[],
        help="a Snakemake profile, or several; `slurm` comes with the package",
    )
    parser.add_argument("--workflow-profile", help=argparse.SUPPRESS)
    parser.add_argument("-d", "--directory", metavar="FOLDER", help="the folder to work in")
    return parser


def snakemake_arguments(arguments: Sequence[str]) -> list[str]:
    ours, rest = _parser().parse_known_args(arguments)
    if ours.configfile and ours.configfile[-1] == "prune":
        rest.append(ours.configfile.pop())
    own_configs = (Path(ours.directory or "", name) for name in ("config.yaml", "config.yml"))
    configs = [
        str(WORKFLOW / "config" / Path(file).name)
        if file.removeprefix("config/") in BUNDLED_CONFIGS and not Path(file).exists()
        else file
        for file in ours.configfile or [str(own) for own in own_configs if own.is_file()][:1]
    ]
    # Snakemake reads these before the Snakefile can, and would not say where the YAML is broken.
    refuse(problem for file in configs for problem in file_problems(file))
    profiles = [
        str(WORKFLOW / "profiles" / "slurm")
        if name in ("slurm", "profiles/slurm") and not Path(name).exists()
        else name
        for name in ours.profile
    ]
    own = str(WORKFLOW / "profiles" / "default")
    options = {
        "--configfile": configs,
        "--directory": [ours.directory],
        "--cores": [ours.cores or (None if profiles else "all")],
        "--workflow-profile": [ours.workflow_profile or own],
        "--snakefile": [str(WORKFLOW / "Snakefile")],
    }
    profiles += [own] if ours.workflow_profile else []
    words = [word for flag, values in options.items() if any(values) for word in (flag, *values)]
    return [*words, *(word for name in profiles for word in ("--profile", name)), *_merged(rest)]


def _merged(arguments: list[str]) -> list[str]:
    """Join the lists of a repeated option, such as --config: Snakemake would keep only the last."""
    if sum(word.startswith("-") for word in arguments) < 2:
        return arguments
    from snakemake.cli import get_argument_parser

    known = get_argument_parser()._option_string_actions
    runs: list[list[str]] = [[]]
    lists: dict[str, list[str]] = {}
    current = runs[0]
    for word in arguments:
        flag, *value = word.split("=", 1)
        if (action := known.get(flag)) and action.nargs in ("*", "+"):
            if action.dest not in lists:
                runs.append(lists.setdefault(action.dest, [flag]))
            current = lists[action.dest]
            current += value
        elif word.startswith("-"):
            runs.append(current := [word])
        else:
            current.append(word)
    return [word for run in runs for word in run]


def _find_room_for_caches() -> None:
    """Snakemake, Numba and matplotlib keep theirs in the home folder, which may be read-only."""
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        os.environ["XDG_CACHE_HOME"] = str(Path(".snakemake", "cache").resolve())
        os.environ.setdefault("MPLCONFIGDIR", os.environ["XDG_CACHE_HOME"])


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Each branch imports what it alone needs: pandas, or Snakemake.
    try:
        if sys.argv[1:2] == ["init"]:
            from htl_stability.cli.starter import init

            init(sys.argv[2:])
        else:
            _find_room_for_caches()
            arguments = snakemake_arguments(sys.argv[1:])
            from snakemake.cli import main as snakemake

            snakemake(arguments)
    except InputError as error:
        sys.exit(str(error))
