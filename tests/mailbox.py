"""An SMTP server on loopback, which can be made to refuse messages."""

from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.live import free_port


class Mailbox:
    """Answers with `reply`. `received` holds each message that it accepted, and `recipients` to whom."""

    def __init__(self):
        self.reply, self.received, self.recipients = "250 OK", [], set()
        self._server = Controller(self, hostname="127.0.0.1", port=free_port())
        self.url = f"mailto://127.0.0.1:{self._server.port}?from=newsloom@desk.example&to=me@desk.example"

    async def handle_DATA(self, server, session, envelope):
        if self.reply.startswith("250"):
            self.received.append(message_from_bytes(envelope.content, policy=policy.default))
            self.recipients.update(envelope.rcpt_tos)
        return self.reply

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *error):
        self._server.stop()
