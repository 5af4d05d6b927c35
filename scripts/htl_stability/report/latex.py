"""Our sentences and a user's words as LaTeX that needs no package."""

import re
import unicodedata

_TEXT = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEXT |= {c: f"\\{c}" for c in "&%$#_{}"}
_TEXT |= {"–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'", "\n": " "}
_MATH = {"<": "<", ">": ">", "|": "|", "−": "-", "±": r"\pm", "∞": r"\infty", "′": "'"}
_MATH |= {"≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "≠": r"\neq", "≪": r"\ll", "≫": r"\gg"}
_MATH |= {"×": r"\times", "·": r"\cdot", "→": r"\to", "∝": r"\propto", "∖": r"\setminus"}
_MATH |= {"√": r"\surd", "‖": r"\|", "ℓ": r"\ell", "ᵀ": r"^{\top}", "¼": "1/4", "½": "1/2"}
_MATH |= {"ε": r"\varepsilon", "λ": r"\lambda", "Λ": r"\Lambda"}
for _letter in "αβγδζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ":
    _name = unicodedata.name(_letter).split()[-1]
    _MATH[_letter] = "\\" + (_name.lower() if _letter.islower() else _name.title())
_ACCENTS = {"\u0302": "hat", "\u0304": "bar"}
_RAISED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED = str.maketrans(_RAISED, "-0123456789")
_PIECE = re.compile(f"[A-Za-z][{''.join(_ACCENTS)}]|[{_RAISED}]+|.", re.DOTALL)
POWER = r"\^(?P<power>loo|\d+(?:\.\d+)?|¼)"
INDEX = r"(?<=\b\w)_(?P<index>\{[^{}]*\}|\w\b)"
"""How a statement writes R^loo and λ^1.5, and e_i and f_{S∖i}."""
# Up to three capitals or one small letter, but not the article "a" or the expectation E.
_LETTERS = (
    r"(?<![A-Za-z'])(?!a [a-z]|E\b)(?P<letters>[A-Z]{1,3}|m[A-Z]?|[a-z])(?![A-Za-z\u0302\u0304])"
)
_SYMBOL = re.compile(f"{POWER}|{INDEX}|{_LETTERS}")


def _math(code: str) -> str:
    return rf"\ensuremath{{{code}}}"


def _piece(match: re.Match[str]) -> str:
    piece = match[0]
    if piece[0] in _RAISED:
        return _math(f"^{{{piece.translate(_LOWERED)}}}")
    if len(piece) == 2:
        return _math(rf"\{_ACCENTS[piece[1]]}{{{piece[0]}}}")
    return _math(_MATH[piece]) if piece in _MATH else _TEXT.get(piece, piece)


def latex(text: object) -> str:
    """Any text, to be printed as it stands."""
    return _PIECE.sub(_piece, str(text))


def formula(text: str) -> str:
    """A statement or a caption, in which single letters are variables and ^ and _ mean scripts."""
    parts, position = [], 0
    for match in _SYMBOL.finditer(text):
        if match["power"]:
            code = rf"^{{\mathrm{{{latex(match['power'])}}}}}"
        elif match["index"]:
            code = f"_{{{latex(match['index'].strip('{}'))}}}"
        else:
            code = match["letters"]
        parts += [latex(text[position : match.start()]), _math(code)]
        position = match.end()
    return "".join(parts) + latex(text[position:])
