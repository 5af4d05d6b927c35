"""The residuals of a linear smoother with one or two groups of rows left out.

With P = I − H and the training residuals t, the residuals of a group B without B are (P_BB)⁻¹ t_B.
The sample without B has the Schur complement P − P_·B (P_BB)⁻¹ P_B· in place of P, and the same
formula then leaves out a second group. Groups of one size are solved together.

Shapes: m rows, g groups, c targets.
"""

import numpy as np


class Blocks:
    """The groups of a sample, sorted by size."""

    def __init__(self, groups: np.ndarray) -> None:
        sizes = np.bincount(groups)
        order, starts = groups.argsort(kind="stable"), sizes.cumsum() - sizes
        self.count = len(sizes)
        self.by_size = [
            (names, order[starts[names, None] + np.arange(size)])
            for size in np.unique(sizes)
            for names in [np.flatnonzero(sizes == size)]
        ]
        """For each size, its groups and their rows (groups, size)."""

    def one_out(self, maker: np.ndarray, training: np.ndarray) -> np.ndarray:
        """Each row's residuals without its group, (c, m), from P (m, m) and t (c, m)."""
        residuals = np.empty_like(training)
        for _, rows in self.by_size:
            own = maker[rows[:, :, None], rows[:, None]]
            residuals.T[rows] = np.linalg.solve(own, training.T[rows])
        return residuals

    def two_out(self, maker: np.ndarray, training: np.ndarray) -> np.ndarray:
        """At [c, b, j], the residual at row j without its group and group b, (c, g, m)."""
        residuals = np.empty((self.count, len(maker), len(training)))
        for names, removed in self.by_size:
            inverse = np.linalg.inv(maker[removed[:, :, None], removed[:, None]])[:, None]
            removed_training = training.T[removed][:, None]
            for _, scored in self.by_size:
                cross = maker[scored[None, :, :, None], removed[:, None, None, :]]
                if scored is removed:
                    cross[np.arange(len(names)), np.arange(len(names))] = 0
                ratio = cross @ inverse
                top = training.T[scored] - ratio @ removed_training
                bottom = maker[scored[:, :, None], scored[:, None]] - ratio @ cross.mT
                solved = top / bottom if scored.shape[1] == 1 else np.linalg.solve(bottom, top)
                residuals[names[:, None, None], scored] = solved
        return residuals.transpose(2, 0, 1)
