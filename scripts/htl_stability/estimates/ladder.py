"""How many replicates a cell gets. Planning reads this too, so it imports no NumPy."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

FEWEST = 256
"""`precision` starts from this many replicates in each stratum."""
PIECE = 2048
"""At most this many replicates are simulated and summed at a time."""


class Step(NamedTuple):
    """The numbers of replicates in the two strata."""

    plain: int
    tilted: int


class Piece(NamedTuple):
    """Replicates that are summed together. Their ends are fixed, and so is the sums' rounding."""

    stratum: str
    start: int
    stop: int


def _rungs(last: int) -> Iterator[int]:
    """256, 384, 512, 768 and so on, ending with `last`."""
    rungs = (halves * FEWEST // 2 << power for power in itertools.count() for halves in (2, 3))
    yield from itertools.takewhile(lambda rung: rung < last, rungs)
    yield last


def fixed(plain: int) -> Step:
    """With a third as many tilted replicates, a useless tilt is no worse than a plain mean."""
    return Step(plain, max(-(-plain // 3), min(plain, FEWEST)))


def ladder(most: int, least_plain: int = 0) -> list[Step]:
    """The steps at which a cell's precision is looked at. It stops at the first that will do."""
    least = min(-(-least_plain // PIECE) * PIECE, most)  # so that each step ends a piece
    return [Step(max(rung, least), rung) for rung in _rungs(most) if 3 * rung >= least]


def pieces(step: Step) -> list[Piece]:
    """Those that make up a step, in the order in which they are added."""
    found = []
    for stratum, count in zip(Step._fields, step, strict=True):
        edges = sorted({*range(0, count, PIECE), *_rungs(count)})
        found += [Piece(stratum, *span) for span in itertools.pairwise(edges)]
    return found


def between(stratum: str, first: int, last: int) -> list[Piece]:
    """Any range of replicates, cut at the multiples of PIECE."""
    edges = sorted({first, *range((first // PIECE + 1) * PIECE, last, PIECE), last})
    return [Piece(stratum, *span) for span in itertools.pairwise(edges)]
