"""The errors of queries, which the API and the command line each report in their own way."""

from stream.errors import UserError


class InvalidArgument(UserError):
    """An argument has the wrong type or form, or is out of range."""


class NotFound(UserError):
    """What was asked for is not stored. `command` is the one that lists what is."""

    def __init__(self, what: str, command: str = "", *, expires: bool = True) -> None:
        super().__init__(
            f"There is no {what}." + " If there was, it has expired or been forgotten." * expires
        )
        if command:
            self.add_note(f"See `newsloom {command}`.")
