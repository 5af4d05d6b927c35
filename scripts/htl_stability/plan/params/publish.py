"""One product to copy to its fixed names."""

from dataclasses import dataclass

from htl_stability.cache.job import Bundle


@dataclass(frozen=True)
class Params:
    env = "files"
    results: str
    product: str
    bundle: Bundle
    origins: dict[str, str]
    """The key of the job that makes each product of the study."""
    in_use: list[str]
    """The files that the study reads."""
    wanted: str | None = None
    """A file that was asked for by name, and that the bundle may lack."""
