"""Names in a simulation's records, which the later stages read without loading the engine."""

LARGEST = (
    "norm",
    "influence",
    "top_eigenvalue",
    "eigenvalue_deficit",
    "lemma3_ratio",
    "left_loss_ratio",
    "fresh_loss_ratio",
    "swap_loss",
    "swap_defect",
)
"""The audit's fields that are summarised by their maximum."""
AVERAGED = ("squared_norm", "lemma3_side", "beyond_kappa")
