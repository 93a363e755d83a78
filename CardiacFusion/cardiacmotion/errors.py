"""The one exception that stands for a user's mistake."""

ERROR_PREFIX = "Error: "
"""Starts the line in which the command reports one."""


class InputError(Exception):
    """The input cannot give a result. The message is one plain sentence for the user."""
