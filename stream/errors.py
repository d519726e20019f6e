"""The errors that are meant for people."""


class UserError(Exception):
    """Something the user can put right. The message says what is wrong and what to do."""


class Rejection(Exception):
    """Raised by an agent for a record that it cannot accept. What the record had changed is undone.

    Undoing a change means building the agent again, which is slow, so raise this before any change where
    possible. An agent that has changed no row and emitted nothing is kept as it is.
    """


class Unavailable(UserError):
    """Kafka, Redis or a download failed. No record is at fault, so none is rejected for it."""


class Unreachable(Unavailable):
    """A server does not answer. Trying again later may work."""
