"""Replicates in bundles. Each piece is a member called CELL/STRATUM-START-STOP."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from htl_stability.estimates.ladder import Piece
from htl_stability.records import Record


def piece_member(cell: str, piece: Piece, record: Record) -> tuple[str, bytes]:
    """The record's names, and then its arrays, one after another."""
    buffer = io.BytesIO()
    for array in (np.array(list(record)), *record.values()):
        np.save(buffer, array)
    return "{}/{}-{}-{}".format(cell, *piece), buffer.getvalue()


class Stored:
    """One cell's replicates, wherever they are in the bundles that still exist."""

    def __init__(self, cell: str, bundles: Iterable[str]) -> None:
        self._places: dict[Piece, tuple[str, str]] = {}
        for path in bundles:
            with suppress(FileNotFoundError), zipfile.ZipFile(path) as bundle:
                for name in bundle.namelist():
                    if name.startswith(f"{cell}/"):
                        stratum, start, stop = name.removeprefix(f"{cell}/").split("-")
                        self._places[Piece(stratum, int(start), int(stop))] = path, name

    def count(self, stratum: str) -> int:
        return max(piece.stop for piece in self._places if piece.stratum == stratum)

    def parts(self, wanted: Piece) -> Iterator[Record]:
        """The wanted replicates from the first on, for as far as they are stored."""
        stratum, position, stop = wanted
        while position < stop:
            holding = [p for p in self._places if p.start <= position < p.stop and p[0] == stratum]
            if not holding:
                return
            path, name = self._places[piece := max(holding, key=lambda p: p.stop)]
            with zipfile.ZipFile(path) as bundle:
                buffer = io.BytesIO(bundle.read(name))
            span = slice(position - piece.start, stop - piece.start)
            record = {str(field): np.load(buffer)[span] for field in np.load(buffer)}
            yield {field: values for field, values in record.items() if len(values)}
            position = piece.stop
