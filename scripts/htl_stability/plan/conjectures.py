"""What the planner must know of the user's conjectures, which only running their file can tell."""

from htl_stability.config.model import Config
from htl_stability.plan.planner import Planner
from htl_stability.plan.preflight import preflight


def conjecture_files(planner: Planner, config: Config) -> dict[str, str]:
    """The conjectures file, and the modules that it imports."""
    if not config.conjectures:
        return {}
    files = planner.file(config.conjectures, "conjectures")
    for path in preflight("conjectures", config.conjectures)[1]:
        files |= planner.file(path, "conjectures")
    return files


def conjectures_a_rate(config: Config) -> bool:
    return bool(config.conjectures and preflight("conjectures", config.conjectures)[0])


def witness_files(config: Config) -> set[str]:
    """Every file that the search could write in the results folder."""
    claims = preflight("claims", config.conjectures or "") if config.search else []
    endings = (".csv", ".yaml", "_usual.csv", "_usual.yaml")
    return {f"witnesses/{claim}{ending}" for claim in claims for ending in endings}
