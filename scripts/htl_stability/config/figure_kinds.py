"""The kinds of figure, each a module of `report.figures`, and what each one needs."""

from typing import NamedTuple


class Needs(NamedTuple):
    least: int
    most: int
    """The number of experiments."""
    fixed: tuple[str, ...]
    """The axes of the grid that are held at one value."""
    unclipped: bool = False
    constructed: bool = False
    """Whether it shows the exact constructions too."""
    tails: bool = False
    """Whether it shows one cell's quantiles or histogram, which need many plain replicates."""


FIGURES = {
    "summary": Needs(1, 10_000, (), constructed=True),
    "against_m": Needs(1, 1, ("lambda", "clip", "setting")),
    "against_lambda": Needs(1, 3, ("m", "clip", "setting")),
    "against_source_risk": Needs(1, 1, ("m", "lambda", "clip")),
    "correction_map": Needs(1, 1, ("clip", "setting")),
    "transfer": Needs(1, 4, ("setting",)),
    "negative_transfer": Needs(1, 4, ("setting",)),
    "overview": Needs(1, 1, ("clip",)),
    "pointwise_error": Needs(1, 1, ("m", "setting"), unclipped=True),
    "proof_steps": Needs(1, 1, ("m", "setting"), unclipped=True),
    "truncation": Needs(2, 2, ("m", "setting"), unclipped=True),
    "coverage": Needs(1, 1, ("m", "lambda", "clip", "setting"), tails=True),
    "defect": Needs(1, 1, ("m", "lambda", "clip", "setting"), tails=True),
    "uniform_stability": Needs(1, 1, ("lambda", "clip", "setting"), constructed=True),
    "tightness": Needs(1, 4, ("clip", "setting")),
    "intervals": Needs(1, 4, ("clip", "setting")),
}
