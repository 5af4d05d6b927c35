"""The ways to use, or to ignore, an existing model. Each is a module that is a `Method`.

To add one, write its module and add its name to the line that imports them.
"""

from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Protocol, cast

import numpy as np

from htl_stability.learning.transfer.sample import Rows, Sample

from . import source, recalibrated, target, feature, htl, weighted  # isort: skip  # noqa: F401


class Fitted(Protocol):
    def predict(self, rows: Rows) -> np.ndarray:
        """One prediction for each row."""

    def two_out(self) -> np.ndarray:
        """At [a, j], the prediction at row j without fold a and j's own fold, (folds, m).

        Whatever the method chooses, it must choose without j's fold.
        """


class Method(Protocol):
    NEEDS_SOURCE: bool

    def fit(self, sample: Sample) -> Fitted: ...


METHODS = {
    name: cast(Method, module)
    for name, module in globals().items()
    if isinstance(module, ModuleType) and module.__package__ == __name__
}
"""By name, in the order of that line."""


def fit_each(
    sample: Sample, source_names: Sequence[str], **ready: Fitted
) -> Iterator[tuple[str, Fitted]]:
    """Fit each method that applies and is not `ready`. Of several sources each is `source:NAME`."""
    for name, method in METHODS.items():
        if method is source and len(source_names) > 1:
            for position, source_name in enumerate(source_names):
                yield f"source:{source_name}", source.Unchanged(sample, position)
        elif source_names or not method.NEEDS_SOURCE:
            yield name, ready[name] if name in ready else method.fit(sample)
