"""Replicates in bundles. Each piece is a member called CELL/STRATUM-START-STOP."""

import io
from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import lru_cache
from zipfile import ZipFile

import numpy as np

from htl_stability.cache.storage import reading
from htl_stability.estimates.ladder import Piece
from htl_stability.records import Record


def piece_member(cell: str, piece: Piece, record: Record) -> tuple[str, bytes]:
    """The record's names, and then its arrays, one after another."""
    buffer = io.BytesIO()
    for array in (np.array(list(record)), *record.values()):
        np.save(buffer, array)
    return "{}/{}-{}-{}".format(cell, *piece), buffer.getvalue()


class Stored:
    """One cell's replicates, wherever they are in the bundles."""

    def __init__(self, cell: str, bundles: Iterable[str]) -> None:
        self._places: dict[Piece, tuple[str, str]] = {}
        for path in bundles:
            with reading(path), ZipFile(path) as bundle:
                for name in bundle.namelist():
                    if name.startswith(f"{cell}/"):
                        stratum, start, stop = name.removeprefix(f"{cell}/").split("-")
                        self._places[Piece(stratum, int(start), int(stop))] = path, name
        self._pieces: dict[str, list[Piece]] = {}
        """Each stratum's in order, less those that reach no further than the one before."""
        for piece in sorted(self._places):
            pieces = self._pieces.setdefault(piece.stratum, [])
            if not pieces or piece.stop > pieces[-1].stop:
                pieces.append(piece)
        self._opened = lru_cache(1)(ZipFile)

    def count(self, stratum: str) -> int:
        return self._pieces[stratum][-1].stop

    def parts(self, wanted: Piece) -> Iterator[Record]:
        """The wanted replicates from the first on, for as far as they are stored."""
        pieces, position = self._pieces.get(wanted.stratum, []), wanted.start
        while position < wanted.stop:
            begun = bisect(pieces, position, key=lambda piece: piece.start)
            if not begun or (piece := pieces[begun - 1]).stop <= position:
                return
            path, name = self._places[piece]
            with reading(path):
                buffer = io.BytesIO(self._opened(path).read(name))
            span = slice(position - piece.start, wanted.stop - piece.start)
            record = {str(field): np.load(buffer)[span] for field in np.load(buffer)}
            yield {field: values for field, values in record.items() if len(values)}
            position = piece.stop
