"""A conjectured rate, which calls for the rule `sphere`."""

from htl_stability.conjectures import conjecture


@conjecture("gamma", rate=True)
def no_lambda(s):
    """γ = O(R′/m)"""
    return s.source_risk / s.m
