"""The one exception that stands for a user's mistake."""


class InputError(Exception):
    """The input cannot give a result. The message is one plain sentence for the user."""
