"""A proxy on loopback in front of each server, through which the link from any one process can be harmed."""

import asyncio
import threading
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil

HOST = "127.0.0.1"
IDENTIFY_SECONDS = 0.2


@dataclass(eq=False)
class Harm:
    """What is done to the connections that some processes have to some of the proxy's ports."""

    pids: object  # a function, since a process may be restarted meanwhile
    ports: set
    delay: float | None  # of every packet; None holds them all until the link is mended, as TCP does
    bytes: int = 0  # that it has delayed or held
    connections: set = field(default_factory=set)

    def apply(self, connections):
        """To those of these connections that it concerns."""
        candidates, own = [each for each in connections if each.port in self.ports], set()
        for pid in self.pids() if candidates else ():
            with suppress(psutil.Error):
                own |= {each.laddr.port for each in psutil.Process(pid).net_connections("tcp")}
        for connection in candidates:
            if connection.client_port in own:
                connection.harms.add(self)
                self.connections.add(connection)


class _End(asyncio.Protocol):
    """One side of a connection. What it receives goes to the other side, in order."""

    def __init__(self, connection):
        self.connection, self.transport, self.other = connection, None, None
        self.waiting, self.timer = deque(), None

    def connection_made(self, transport):
        self.transport = transport
        self.other.flush()

    def data_received(self, data):
        for harm in self.connection.harms:
            harm.bytes += len(data or b"")
        delay = sum(harm.delay or 0 for harm in self.connection.harms)
        self.waiting.append((self.connection.loop.time() + delay, data))
        self.flush()

    def connection_lost(self, error):
        self.data_received(None)

    def flush(self):
        loop, harms = self.connection.loop, self.connection.harms
        if self.connection in self.connection.links.unidentified:
            return
        while self.waiting and self.other.transport and all(harm.delay is not None for harm in harms):
            if self.waiting[0][0] > loop.time():
                if self.timer:
                    self.timer.cancel()
                self.timer = loop.call_at(self.waiting[0][0] + 0.001, self.flush)
                return
            if (data := self.waiting.popleft()[1]) is None:
                self.connection.close()
            elif not self.other.transport.is_closing():
                self.other.transport.write(data)


class _Client(_End):
    def connection_made(self, transport):
        super().connection_made(transport)
        self.connection.open((transport.get_extra_info("peername") or (HOST, 0))[1])


class _Connection:
    def __init__(self, links, port, target):
        self.links, self.loop, self.port, self.target, self.harms = links, links.loop, port, target, set()
        self.client, self.server = _Client(self), _End(self)
        self.client.other, self.server.other = self.server, self.client

    def open(self, client_port):
        self.client_port = client_port
        self.links.connections.add(self)
        if any(self.port in harm.ports for harm in self.links.harms):
            self.links.identify(self)
        self._connecting = self.loop.create_task(self._connect())

    async def _connect(self):
        try:
            await self.loop.create_connection(lambda: self.server, HOST, self.target)
        except OSError:
            self.close()
        if self not in self.links.connections:
            self.close()

    def close(self):
        self.links.connections.discard(self)
        for end in (self.client, self.server):
            end.waiting.clear()
            if end.transport:
                end.transport.close()


class Links:
    def __init__(self):
        self.loop, self.connections, self.harms = asyncio.new_event_loop(), set(), set()
        self._listeners, self._targets, self.unidentified = [], {}, set()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._call(lambda: [each.close() for each in (*self._listeners, *self.connections)])
        self.loop.call_soon_threadsafe(self.loop.stop)

    def forward(self, port, target):
        """New connections to `port` go to `target`. Those that exist stay, as when a DNS name moves."""
        known, self._targets[port] = port in self._targets, target
        if not known:
            listening = self.loop.create_server(
                lambda: _Connection(self, port, self._targets[port]).client, HOST, port
            )
            self._listeners.append(asyncio.run_coroutine_threadsafe(listening, self.loop).result())

    @contextmanager
    def harming(self, pids, ports, delay=None, *, lose=False):
        """Slow or cut links. With `lose`, what was held is dropped in the end, and its connections break."""
        harm = Harm(pids, set(ports), delay)

        def begin():
            self.harms.add(harm)
            harm.apply(self.connections)

        def mend():
            self.harms.discard(harm)
            for connection in harm.connections:
                connection.harms.discard(harm)
                if lose:
                    connection.close()
                connection.client.flush()
                connection.server.flush()

        self._call(begin)
        try:
            yield harm
        finally:
            self._call(mend)

    def identify(self, connection):
        """Hold a new connection until its owner is known. That is slow, so it is done for many at once."""
        if not self.unidentified:
            self.loop.call_later(IDENTIFY_SECONDS, self._identify)
        self.unidentified.add(connection)

    def _identify(self):
        connections, self.unidentified = self.unidentified, set()
        for harm in self.harms:
            harm.apply(connections)
        for connection in connections:
            connection.client.flush()
            connection.server.flush()

    def _call(self, function):
        async def call():
            return function()

        return asyncio.run_coroutine_threadsafe(call(), self.loop).result()
