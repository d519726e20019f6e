"""Mastodon's streaming API.

It cannot replay. So the cursor is the newest status's id, and what came after it is read from the timeline.
"""

import logging
import time
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpx

from agents.core.raw_json import JsonObject, loads
from newsloom.feeds.addresses import MASTODON_PATH
from newsloom.feeds.download import Downloader, DownloadFailed
from newsloom.feeds.streams.sockets import Socket

log = logging.getLogger(__name__)
PAGE_SIZE = 40  # the most that a timeline gives
_NO_TIMELINE = (401, 403, 404, 422)


class Mastodon:
    id_prefixes: tuple[str, ...] = ("mastodon:",)

    def __init__(self, url: httpx.URL, cursor: str, downloader: Downloader) -> None:
        self._downloader, token = downloader, url.params.get("access_token")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._server = url.copy_with(scheme=url.scheme.replace("ws", "http"), raw_path=b"/")
        name = url.params.get("stream") or url.path.removeprefix(MASTODON_PATH).strip("/").replace("/", ":")
        if url.params.get("only_media") in ("true", "1") and not name.endswith(":media"):
            name += ":media"
        chosen = {key: url.params[key].lstrip("#") for key in ("tag", "list") if key in url.params}
        self._timeline = _timeline(name, chosen)
        self.title = " ".join(["Mastodon", name, *chosen.values()])
        # An id starts with its time in milliseconds.
        self.cursor, self._behind = cursor or str(time.time_ns() // 10**6 << 16), bool(cursor)
        host = self._streaming_host()
        address = host.copy_with(path=MASTODON_PATH, params={"stream": name, **chosen})
        self._socket = Socket(downloader, address, trusted=host == self._server, headers=self._headers)

    def read(self, seconds: float) -> list[JsonObject]:
        """Live frames wait until the timeline is read, or the cursor would pass what is still missing."""
        if self._behind and (missed := self._missed()):
            return missed
        self._behind = False
        frames = self._socket.receive(seconds)
        for frame in frames:
            if frame.get("event") == "update":
                with suppress(LookupError, TypeError, ValueError):
                    self._advance(loads(frame["payload"]))
        return frames

    def close(self) -> None:
        self._socket.close()

    def _missed(self) -> list[JsonObject]:
        before = self.cursor
        try:
            page = self._get(self._timeline.copy_merge_params({"min_id": before, "limit": PAGE_SIZE}))
        except DownloadFailed as failure:
            if failure.status not in _NO_TIMELINE:
                raise
            log.warning("%s at %s cannot be caught up: %s.", self.title, self._server.host, failure)
            return []
        statuses = [s for s in reversed(page) if isinstance(s, dict)] if isinstance(page, list) else []
        for status in statuses:
            self._advance(status)
        return statuses if self.cursor != before else []

    def _advance(self, status: JsonObject) -> None:
        self.cursor = max(self.cursor, str(status["id"]), key=lambda id: (len(id), id))

    def _streaming_host(self) -> httpx.URL:
        """Large servers stream from another host. The token never goes there over a weaker connection."""
        with suppress(DownloadFailed, LookupError, TypeError, httpx.InvalidURL):
            named = httpx.URL(self._get(httpx.URL("api/v2/instance"))["configuration"]["urls"]["streaming"])
            return named.copy_with(scheme="https" if named.scheme == "wss" else self._server.scheme, path="/")
        return self._server

    def _get(self, path: httpx.URL) -> Any:
        content = self._downloader.given(str(self._server.join(path)), self._headers).content
        try:
            return loads(content or b"null")
        except ValueError as error:
            raise DownloadFailed("its API does not answer in JSON") from error


def _timeline(name: str, chosen: dict[str, str]) -> httpx.URL:
    kind, *options = name.split(":")
    paths = {"public": "public", "user": "home"}
    if tag := chosen.get("tag"):
        paths["hashtag"] = f"tag/{quote(tag, safe='')}"
    if number := chosen.get("list"):
        paths["list"] = f"list/{quote(number, safe='')}"
    if kind not in paths or not {"local", "remote", "media"}.issuperset(options):
        raise DownloadFailed(
            f"it must end in {MASTODON_PATH}/public, /hashtag?tag=NAME, /list?list=ID or /user"
        )
    flags = {option.replace("media", "only_media"): "true" for option in options}
    return httpx.URL(f"api/v1/timelines/{paths[kind]}", params=flags)
