"""Rough time and memory of a simulation, for cutting it into jobs and asking a cluster for room."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

BLOCK_SECONDS = 12
ENGINE_SECONDS, ENGINE_MEGABYTES = 0.5, 150
"""What a simulation job spends on loading the compiled engine."""


@dataclass(frozen=True)
class Cell:
    """The shape of one (population, m) with its grids."""

    points: int
    features: int
    m: int
    lambdas: int
    clips: int
    least_lambda: float = 1

    @property
    def _rows(self) -> int:
        return self.points if self.m >= 2 * self.points else self.m

    @property
    def multisets(self) -> int:
        return math.comb(self.m + self.points - 1, self.points - 1)

    @property
    def seconds(self) -> float:
        """For one replicate on one core of a current server."""
        rank, rows = min(self._rows, self.features), self._rows + min(self.m, 256)
        products = rows * rank * (3 * self.features + 4 * self.lambdas)
        risk = self.features * (self.lambdas * self.features + 2 * self.points * (self.clips - 0.5))
        losses = self.lambdas * rows * (2 + 2 * self.clips) + 8 * min(self.m, 8 * self.points)
        reducing = 4e-7 * rank + 6e-9 * rank**2 + 4e-11 * rank**3
        return 2e-6 + reducing + (products + risk) / 7e10 + losses * 6e-10

    @property
    def weighted_seconds(self) -> float:
        """For one replicate with its weights and its control variate. It errs on the slow side."""
        axes, rows = min(self.points, self.features), self._rows
        third = (min(self.lambdas, 3) + 1) * rows * axes * (axes / 4e10 + 1e-9) * (self.m > axes)
        svd = 4 if self.least_lambda < 1e-6 else 1
        clipped = self.points * (2e-11 * self.features + 5e-10)
        each = 1e-6 + clipped / 2  # a model that reaches its clip is scored point by point
        return 3e-6 + each * self.lambdas * self.clips + (0.4 + svd) * self.seconds + third

    @property
    def block_seconds(self) -> float:
        """For a plain replicate of a block, and its share of the tilted ones."""
        return 4 / 3 * self.weighted_seconds

    @property
    def exact_seconds(self) -> float:
        pairs = 4e-8 * self.points**2 * self.lambdas * self.clips
        return self.multisets * (4 * self.seconds + pairs)

    @property
    def table_seconds(self) -> float:
        """For the population's principal axes, and the tables of the control variate."""
        axes = min(self.points, self.features)
        products = (self.lambdas + 6) * (self.features * axes / 4e10 + 4e-9 * axes)
        return self.points * (products + 1e-7 * self.lambdas * self.clips) + 2e-10 * axes**3

    @property
    def table_megabytes(self) -> float:
        axes = min(self.points, self.features)
        return 8e-6 * (self.points * (3 * axes + self.lambdas * (7 + 6 * self.clips)) + 4 * axes**2)

    @property
    def weighted_megabytes(self) -> float:
        """A whole job: the engine, the tables, the control's copies of a sample, and a piece."""
        pieces = 1.2 * self.lambdas * self.clips
        copies = 8e-6 * self.threads * self._rows * 3 * min(self.points, self.features)
        return ENGINE_MEGABYTES + self.megabytes + self.table_megabytes + copies + pieces

    @property
    def threads(self) -> int:
        """Threads share Python's lock, so they pay only where a sample is mostly LAPACK's work."""
        return 2 if self.seconds > 0.02 else 1

    @property
    def megabytes(self) -> float:
        population = 5 * self.points * self.features + 3 * self.features**2
        gram = self.points**2 if self.m <= self.features and self.points <= 5000 else 0
        sample = self._rows * (4 * self.features + 12 * self.lambdas) + 4 * min(
            self.m, 8 * self.points
        )
        records = self.lambdas * (50_000 * self.clips + 400 * self.features)
        return 250 + 8e-6 * (population + gram + self.threads * sample + records)

    @property
    def exact_megabytes(self) -> float:
        """The multisets, and a piece of them with every field of the audit."""
        return 4e-5 * self.multisets * self.points + 1.2 * self.lambdas * self.clips

    def boundaries(self, *, graded: bool) -> Iterator[int]:
        """Where blocks of replicates end: eight short ones to share out, then long ones.

        If `graded`, the first is cut in three. Those run last, and even out the cores' loads.
        """
        seconds = max(BLOCK_SECONDS, 10 * self.table_seconds)  # each block makes the tables anew
        size = 2 ** max(4, round(math.log2(seconds / self.block_seconds)))
        if graded and size >= 64:
            yield from (size // 4, size // 2)
        yield from range(size, 8 * size, size)
        yield from itertools.count(8 * size, 8 * size)
