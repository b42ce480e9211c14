"""The one error that is the user's to fix."""


class UserError(Exception):
    """Its message names the cause and the cure, and is shown without a traceback."""
