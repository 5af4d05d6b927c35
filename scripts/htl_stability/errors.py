"""The one exception that is the user's to fix."""


class InputError(ValueError):
    """Bad input. Commands print the message alone, without a traceback."""
