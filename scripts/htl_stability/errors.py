"""The one exception that is the user's to fix."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. Commands print the message alone, without a traceback."""


def nearest(word: object, known: Iterable[str]) -> str:
    """A suggestion to append to a message, or nothing."""
    close = difflib.get_close_matches(str(word).lower(), list(known), n=1)
    return f" (did you mean {close[0]}?)" if close else ""
