"""A local server that speaks the protocols of Jetstream and of Mastodon. Every post is fictional."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

V1, V2 = "/subscribe", "/xrpc/network.bsky.jetstream.subscribeEvents"
TOKEN = "hush"


class Platform:
    """Jetstream replays from a cursor. Mastodon sends only what is new, and has a timeline for the rest."""

    def __init__(self):
        self.events, self.statuses, self.requests, self.live = [], [], [], {}
        self.refusal, self.moved_to, self.streaming_url, self._last = None, None, None, 0

    def commit(self, key, text=None, did="did:plc:pell"):
        commit = {
            "operation": "create" if text else "delete",
            "collection": "app.bsky.feed.post",
            "rkey": key,
        }
        record = {"record": {"text": text, "langs": ["en"]}} if text else {}
        self.events.append(event := (self._microseconds(), did, commit | record))
        self._broadcast(lambda path: _jetstream_frame(path, *event))

    def toot(self, text, id=None):
        event, id = "status.update" if id else "update", id or str(self._microseconds() // 1000 << 16)
        status = {"id": id, "uri": f"https://toots.example/{id}", "visibility": "public"}
        self.statuses.append(status := status | {"account": {"acct": "pell"}, "content": f"<p>{text}</p>"})
        self.frame(event, json.dumps(status))
        return id

    def frame(self, event, payload):
        self._broadcast(lambda _: {"stream": ["hashtag", "ferry"], "event": event, "payload": payload})

    def error(self, message):
        self._broadcast(lambda _: {"$type": "error", "error": "ConsumerTooSlow", "message": message})

    def drop(self):
        for connection in list(self.live):
            self.live.pop(connection, None)
            connection.close()

    def answer(self, connection, request):
        path, query = _parts(request)
        self.requests.append((path, query))
        if self.refusal:
            response = connection.respond(self.refusal, "")
            response.headers["Retry-After"] = "120"
            return response
        if self.moved_to:
            response = connection.respond(302, "")
            response.headers["Location"] = self.moved_to
            return response
        if path == "/api/v2/instance":
            return connection.respond(
                200, json.dumps({"configuration": {"urls": {"streaming": self.streaming_url}}})
            )
        if path.startswith("/api/") and request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return connection.respond(401, "")
        if path.startswith("/api/v1/timelines/"):
            newer = [status for status in self.statuses if int(status["id"]) > int(query["min_id"])]
            return connection.respond(200, json.dumps(newer[:2][::-1]))
        return None

    def talk(self, connection):
        path, query = _parts(connection.request)
        for event in self.events if "cursor" in query else ():
            if event[0] >= int(query["cursor"]):
                connection.send(json.dumps(_jetstream_frame(path, *event)))
        self.live[connection] = path
        with suppress(ConnectionClosed):
            connection.recv()
        self.live.pop(connection, None)

    def _broadcast(self, frame_for):
        for connection, path in list(self.live.items()):
            with suppress(ConnectionClosed):
                connection.send(json.dumps(frame_for(path)))

    def _microseconds(self):
        self._last = max(self._last + 1000, time.time_ns() // 1000 + 1000)
        return self._last


def _parts(request):
    parts = urlsplit(request.path)
    return parts.path, dict(parse_qsl(parts.query))


def _jetstream_frame(path, microseconds, did, commit):
    if path == V1:
        return {"did": did, "time_us": microseconds, "kind": "commit", "commit": commit}
    seen = datetime.fromtimestamp(microseconds / 1e6, UTC).isoformat().replace("+00:00", "Z")
    payload = {"$type": f"{V2.removeprefix('/xrpc/')}#commit", "seq": 1, "did": did, "time": seen, **commit}
    return {"$type": "message", "payload": payload}


@contextmanager
def streaming():
    platform = Platform()
    with serve(platform.talk, "127.0.0.1", 0, process_request=platform.answer) as server:
        platform.address = f"127.0.0.1:{server.socket.getsockname()[1]}"
        platform.streaming_url = f"ws://{platform.address}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield platform
        platform.drop()
