"""The errors that are meant for people."""


class UserError(Exception):
    """Something the user can put right. The message says what is wrong and what to do."""


class Rejection(Exception):
    """Raised by an agent, before it changes any state, for a record that it cannot accept."""


class Unavailable(UserError):
    """Kafka, Redis or a download failed. No record is at fault, so none is rejected for it."""


class Unreachable(Unavailable):
    """A server does not answer, which may pass."""
