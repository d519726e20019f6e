"""Runs the HTTP server."""

import asyncio
import socket
import time
from types import FrameType

import uvicorn

from newsloom.cli.terminal import say
from newsloom.settings import Settings
from newsloom.web.access import checked_address
from newsloom.web.app import create_app
from newsloom.web.backend import Backend
from newsloom.web.background import start_jobs
from stream.engine import Engine
from stream.errors import UserError

GRACE_SECONDS = 2  # for requests under way when the server is told to stop


def run_server(engine: Engine, settings: Settings) -> None:
    """Until Ctrl-C or SIGTERM."""
    with listen(settings) as listener:
        backend = Backend(engine, settings)
        jobs = start_jobs(backend)
        Server(backend).run([listener])
        deadline = time.monotonic() + GRACE_SECONDS
        for job in jobs:  # they give up their leases, so that another server takes over at once
            job.join(deadline - time.monotonic())


def listen(settings: Settings) -> socket.socket:
    host, port = checked_address(settings)
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise UserError(
            f"Cannot listen on {settings.http} ({cause}). Stop what listens there, or change NEWSLOOM_HTTP."
        ) from error


class Server(uvicorn.Server):
    def __init__(self, backend: Backend) -> None:
        config = uvicorn.Config(
            create_app(backend),
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        super().__init__(config)
        self._backend = backend

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        address = f"http://{self._backend.settings.http}"
        say(f"The dashboard is at {address}, and the API's documentation at {address}/docs. Ctrl-C stops it.")

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Uvicorn's own would raise the signal again afterwards, and end the process with an error."""
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._backend.stopping.set()  # ends the event streams, for which uvicorn would wait
        asyncio.get_running_loop().call_later(GRACE_SECONDS / 2, self._drop_connections)
        await super().shutdown(sockets)

    def _drop_connections(self) -> None:
        """A client that has stopped reading keeps its stream from ending, or its connection open."""
        for connection in list(self.server_state.connections):
            if connection.transport.get_write_buffer_size() or not self.server_state.tasks:
                connection.transport.abort()
