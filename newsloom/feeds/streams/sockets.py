"""A WebSocket that brings JSON objects, under the same rules for private addresses as a download."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import httpx
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import reconnect
from websockets.typing import Subprotocol

from agents.core.raw_json import JsonObject, loads
from agents.intake.validation import MAX_INPUT_BYTES
from newsloom.feeds.download import USER_AGENT, Downloader, DownloadFailed, refusal, tls_context

MAX_FRAMES, MAX_BATCH_CHARACTERS = 1_000, 8_000_000
MAX_WAITING_FRAMES = 64

logging.getLogger("websockets.client").setLevel(logging.CRITICAL)  # the feed's health tells of failures


class _Opening(reconnect):
    def process_redirect(self, exc: Exception) -> Exception:
        """Refuse all. With a proxy set, the library would follow one to an address that was not checked."""
        return exc


class Socket:
    """Every failure is a `DownloadFailed`."""

    def __init__(
        self,
        downloader: Downloader,
        url: httpx.URL,
        *,
        trusted: bool = True,
        headers: dict[str, str] | None = None,
        subprotocol: str = "",
    ) -> None:
        secure, self._resources = url.scheme in ("wss", "https"), ExitStack()
        self._failure: DownloadFailed | None = None
        with _as_failure():
            opening = _Opening(
                str(url.copy_with(scheme="wss" if secure else "ws")),
                sock=downloader.socket_to(url.copy_with(scheme="https" if secure else "http"), trusted),
                ssl=tls_context() if secure else None,
                subprotocols=[Subprotocol(subprotocol)] if subprotocol else None,
                additional_headers=headers,
                user_agent_header=USER_AGENT,
                open_timeout=downloader.timeout,
                close_timeout=1,
                max_size=4 * MAX_INPUT_BYTES,
                max_queue=MAX_WAITING_FRAMES,
            )
            self._connection = self._resources.enter_context(opening)

    def receive(self, seconds: float) -> list[JsonObject]:
        """The frames of the next few seconds. Those that came before a failure are returned first."""
        frames: list[JsonObject] = []
        deadline, room = time.monotonic() + seconds, MAX_BATCH_CHARACTERS
        try:
            while not self._failure and len(frames) < MAX_FRAMES and room > 0:
                if (left := deadline - time.monotonic()) <= 0:
                    break
                with _as_failure(), suppress(TimeoutError):
                    frames.append(_decoded(message := self._connection.recv(left)))
                    room -= len(message)
        except DownloadFailed as failure:
            self._failure = failure
        if self._failure and not frames:
            raise self._failure
        return frames

    def close(self) -> None:
        self._resources.close()


def _decoded(message: str | bytes) -> JsonObject:
    with suppress(ValueError, RecursionError):
        if isinstance(frame := loads(message), dict):
            if error := frame.get("error"):
                raise DownloadFailed(f"the server says: {frame.get('message') or error}")
            return frame
    raise DownloadFailed("it sends something other than JSON objects")


@contextmanager
def _as_failure() -> Iterator[None]:
    try:
        yield
    except InvalidStatus as error:
        wait = next(iter(error.response.headers.get_all("Retry-After")), "")
        raise refusal(error.response.status_code, wait) from error
    except ConnectionClosed as error:
        raise DownloadFailed("the connection was closed") from error
    except OSError as error:
        raise DownloadFailed(f"the connection failed ({error})") from error
    except (WebSocketException, ValueError) as error:  # their messages may hold the URL
        raise DownloadFailed(f"it is no WebSocket ({type(error).__name__})") from error
