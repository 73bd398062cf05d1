"""The one error that users are meant to read."""


class InputError(ValueError):
    """Something the user supplied can't be used. The message names the cause and is plain text, never Markdown."""
