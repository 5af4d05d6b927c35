"""The look of every figure, as plain data. Colours are Okabe and Ito's; dashes differ too."""

from typing import Any

from htl_stability.theory.names import THEORIES

ORANGE, BLUE, GREEN, RED, PINK, SKY, GREY = (
    "#E69F00",
    "#0072B2",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#777777",
)
Look = dict[str, Any]

SERIES: dict[str, Look] = {
    "measured": {"label": "measured", "color": "black", "marker": "o", "linewidth": 0.7},
    "claimed": {"label": THEORIES["claimed"], "color": ORANGE, "linestyle": (0, (4, 2))},
    "corrected": {
        "label": THEORIES["corrected"],
        "color": BLUE,
        "linestyle": (0, (6, 1.5, 1, 1.5)),
    },
    "sharp": {"label": THEORIES["sharp"], "color": GREEN, "linewidth": 1.6},
    "empirical": {
        "label": r"mean of $\hat{V}$ (bounds $\bar{V}$)",
        "color": RED,
        "marker": "s",
        "markerfacecolor": "white",
        "linewidth": 0.9,
    },
    "predicted": {
        "label": "two-term formula (no bound)",
        "color": SKY,
        "marker": "^",
        "linestyle": (0, (1, 1)),
        "linewidth": 0.9,
    },
    "ceiling": {
        "label": "trivial bound",
        "color": GREY,
        "linewidth": 0.8,
        "linestyle": (0, (1, 2)),
    },
}
LECTURE: Look = {"color": PINK, "linestyle": (0, (8, 2))}
SPARE: list[Look] = [
    {"color": colour, "linestyle": (0, (1, 0.8)), "marker": marker}
    for colour, marker in ((PINK, "x"), ("#882255", "+"), ("#332288", "1"), ("#999933", "*"))
]
"""For conjectures, and any other bound that has no look of its own."""
UNRESOLVED: Look = {
    "label": "unresolved: its error is not known",
    "color": "black",
    "linestyle": "none",
    "marker": "o",
    "markersize": 8,
    "markerfacecolor": "none",
}
OTHERS: list[Look] = [
    {"color": colour, "marker": marker, "linewidth": 0.7, "markerfacecolor": "white"}
    for colour, marker in ((RED, "s"), (SKY, "^"), (PINK, "D"), (GREY, "v"))
]
"""For measured series that are none of the three theories."""

SYMBOLS = {
    "gamma": r"hypothesis stability $\gamma$",
    "moment": r"$V = \mathrm{E}\,(R - R^{\mathrm{loo}})^2$",
    "ratio": "ratio to measured $V$",
    "m": "sample size $m$",
    "lambda": r"regularisation $\lambda$",
    "source_risk": r"source risk $R$′",
}


def rc(font_size: float) -> dict[Any, Any]:
    """Matplotlib's settings. STIX ships with it and matches Times, so no TeX is needed."""
    sized = ("font.size", "axes.titlesize", "axes.labelsize", "legend.fontsize")
    return dict.fromkeys(sized, font_size) | {
        "xtick.labelsize": font_size - 1,
        "ytick.labelsize": font_size - 1,
        "font.family": ["STIXGeneral", "DejaVu Serif"],
        "mathtext.fontset": "stix",
        "pdf.fonttype": 42,
        "svg.hashsalt": "htl-stability",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "axes.titlelocation": "left",
        "axes.formatter.use_mathtext": True,
        "axes.formatter.limits": (-4, 5),
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "lines.linewidth": 1.2,
        "lines.markersize": 3,
        "lines.markeredgewidth": 0.7,
        "legend.frameon": False,
        "legend.handlelength": 2.8,
        "legend.columnspacing": 1.2,
        "legend.handletextpad": 0.5,
    }
