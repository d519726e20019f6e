"""The errors that are meant for people."""


class UserError(Exception):
    """Something the user can put right. The message says what is wrong and what to do."""


class Rejection(Exception):
    """Raised by an agent for a record that it cannot accept. What the record had changed is undone.

    That builds the agent anew, so raise it before any change where possible. An agent that has changed
    no row and emitted nothing is kept, since its memory is derived from its rows.
    """


class Unavailable(UserError):
    """Kafka, Redis or a download failed. No record is at fault, so none is rejected for it."""


class Unreachable(Unavailable):
    """A server does not answer, which may pass."""
