"""Bluesky's Jetstream, in version 1 (`/subscribe`) or 2 (`/xrpc/network.bsky.jetstream.subscribeEvents`).

The cursor is a time in microseconds. Both versions take that, and unlike a sequence number it holds for any
server, and is never refused for its age.
"""

import time
from contextlib import suppress
from datetime import datetime

import httpx

from agents.core.raw_json import JsonObject
from newsloom.feeds.download import Downloader
from newsloom.feeds.streams.sockets import Socket

_POSTS = "app.bsky.feed.post"
_UNWANTED = ("compress", "zstdDictionary", "requireHello")


class Jetstream:
    title = "Bluesky Jetstream"
    id_prefixes: tuple[str, ...] = ("at://", "did:")

    def __init__(self, url: httpx.URL, cursor: str, downloader: Downloader) -> None:
        is_v2 = url.path.startswith("/xrpc/")
        self.cursor = cursor or url.params.get("cursor") or str(time.time_ns() // 1000)
        url = url.copy_set_param("collections" if is_v2 else "wantedCollections", _POSTS)
        for name in _UNWANTED:
            url = url.copy_remove_param(name)
        url = url.copy_set_param("cursor", cursor) if cursor else url
        self._socket = Socket(downloader, url, subprotocol="xrpc.v1.json" if is_v2 else "")

    def read(self, seconds: float) -> list[JsonObject]:
        frames = self._socket.receive(seconds)
        self.cursor = next(filter(None, map(_microseconds, reversed(frames))), self.cursor)
        return frames

    def close(self) -> None:
        self._socket.close()


def _microseconds(frame: JsonObject) -> str | None:
    with suppress(LookupError, TypeError, ValueError):
        if "time_us" in frame:
            return str(int(frame["time_us"]))
        return str(round(datetime.fromisoformat(frame["payload"]["time"]).timestamp() * 1e6))
    return None
