"""An experiment's results as the later stages read them."""

from functools import cached_property
from typing import Any

import pandas as pd

from htl_stability.cache.arrays import read_arrays
from htl_stability.cache.storage import read_json


class Evaluated:
    """The bundle of `stages.evaluate`. `held` narrows its tables to one value of some axes."""

    def __init__(
        self, name: str, bundle: str, held: dict[str, Any] | None = None, title: str | None = None
    ) -> None:
        self.name, self.bundle, self.title = name, bundle, title or name
        self.held = {
            "clip_rule" if axis == "clip" else axis: str(value) if axis == "clip" else value
            for axis, value in (held or {}).items()
        }
        self.about = read_json(bundle, "about")

    def table(self, name: str) -> pd.DataFrame:
        """The rows keep their positions in the whole table as their index."""
        table = pd.DataFrame(read_arrays(self.bundle, name))
        for axis in self.held.keys() & set(table):
            table = table[table[axis] == self.held[axis]]
        return table.assign(experiment=self.name)

    @cached_property
    def cells(self) -> pd.DataFrame:
        return self.table("cells")

    @cached_property
    def extra(self) -> dict[str, Any]:
        """Histograms and quantiles over δ, with a row for each cell of the whole table."""
        return read_arrays(self.bundle, "extra")
