"""One block of replicates to simulate."""

from dataclasses import dataclass, field

from htl_stability.cache.job import Bundle


@dataclass(frozen=True)
class Sampling:
    """The samples of one population and m, and the grids that each is fitted on."""

    population: Bundle
    m: int
    lambdas: list[float]
    clips: list[str | float]
    exact: bool
    """Every possible sample is enumerated, and the seed is not used."""
    seed: int


@dataclass(frozen=True)
class Params:
    env = "numerics"
    sampling: Sampling
    cell: str = field(default="", compare=False)
    """The digest of these params, which names the replicates in the bundle."""
    first: int = field(default=0, compare=False)
    last: int = field(default=0, compare=False)
    """The block's range of plain replicates, which follows the digest in its file's name."""
