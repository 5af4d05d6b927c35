"""Simulate cells until each has its precision, or enumerate them.

The bundle holds just the replicates that are needed, whatever earlier bundles held.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from os.path import exists

from htl_stability.cache.populations import read_population
from htl_stability.cache.replicates import Stored, piece_member
from htl_stability.cache.storage import Members
from htl_stability.estimates.climb import Climb
from htl_stability.estimates.ladder import Piece, between, ladder
from htl_stability.plan.params.refine import Goal, Params
from htl_stability.records import Record, joined
from htl_stability.stages.simulate import simulator

_population = lru_cache(1)(read_population)
"""Neighbouring cells share their population, and its principal axes."""


def _pieces(goal: Goal, stored: Stored, threads: int) -> Iterable[tuple[Piece, Record]]:
    s = goal.sampling
    engine = cache(lambda: simulator(s, _population(s.population), threads))

    def replicates_of(piece: Piece) -> Record:
        parts = list(stored.parts(piece))
        reached = piece.start + sum(len(part["risk"]) for part in parts)
        if reached < piece.stop:
            parts.append(engine()(piece._replace(start=reached)))
        return joined(parts)

    if s.exact:
        return ((piece, replicates_of(piece)) for piece in between("plain", 0, goal.most))
    return Climb(replicates_of, ladder(goal.most, goal.least), goal.precision)


def run(p: Params, threads: int) -> Members:
    for goal in p.goals:
        stored = Stored(goal.cell, filter(exists, p.finished.get(goal.cell, [])))
        for piece, record in _pieces(goal, stored, threads):
            yield piece_member(goal.cell, piece, record)
