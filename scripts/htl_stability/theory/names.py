"""The three theories that are compared, and the two quantities that they bound."""

THEORIES = {"claimed": "claimed", "corrected": "corrected", "sharp": "sharpened"}
"""Each one's name in a column, and in a sentence."""
QUANTITIES = ("gamma", "moment")
