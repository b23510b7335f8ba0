"""The error that every command turns into one message and exit code 2."""


class CannotRun(Exception):
    """Bad input, a missing tool or a crashed program. The message names the cause."""
