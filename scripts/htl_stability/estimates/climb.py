"""Add up a cell's replicates, step by step, until its estimates are precise enough."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from htl_stability.estimates.ladder import Piece, Step, pieces
from htl_stability.estimates.weighted import Estimates, Sums
from htl_stability.records import Record
from htl_stability.theory.names import QUANTITIES


@dataclass
class Climb:
    """It ends at the first step where all of `names` have the precision, or else at the last.

    Pieces are added in one fixed order, so a step's estimates do not depend on the way there.
    """

    replicates_of: Callable[[Piece], Record]
    steps: Sequence[Step]
    precision: float | None = None
    names: tuple[str, ...] = QUANTITIES
    estimates: Estimates = field(init=False)
    """Those of the latest step."""

    def __iter__(self) -> Iterator[tuple[Piece, Record]]:
        """Climb, and hand over each piece of replicates on the way."""
        totals: dict[str, Sums] = {}
        for step in self.steps:
            for piece in pieces(step):
                before = totals.get(piece.stratum)
                if before is None or before.count == piece.start:
                    record = self.replicates_of(piece)
                    sums = Sums.of(record, piece.start)
                    totals[piece.stratum] = sums if before is None else before + sums
                    yield piece, record
            self.estimates = Estimates(**totals)
            if self.precision and not self.estimates.short_of(self.precision, self.names).any():
                return

    def finished(self) -> Estimates:
        for _ in self:
            pass
        return self.estimates
