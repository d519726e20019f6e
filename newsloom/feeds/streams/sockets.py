"""A WebSocket that brings JSON objects, under the same rules for private addresses as a download."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import httpx
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import connect
from websockets.typing import Subprotocol

from agents.core.raw_json import JsonObject, loads
from agents.intake.validation import MAX_INPUT_BYTES
from newsloom.feeds.download import USER_AGENT, Downloader, DownloadFailed, refusal, tls_context

MAX_FRAMES = 1_000  # in a batch, and waiting to be read

logging.getLogger("websockets.client").setLevel(logging.CRITICAL)  # the feed's health tells of failures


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
        with _as_failure():
            opening = connect(
                str(url.copy_with(scheme="wss" if secure else "ws")),
                sock=downloader.socket_to(url.copy_with(scheme="https" if secure else "http"), trusted),
                ssl=tls_context() if secure else None,
                subprotocols=[Subprotocol(subprotocol)] if subprotocol else None,
                additional_headers=headers,
                user_agent_header=USER_AGENT,
                open_timeout=downloader.timeout,
                close_timeout=1,
                max_size=4 * MAX_INPUT_BYTES,
                max_queue=MAX_FRAMES,
            )
            self._connection = self._resources.enter_context(opening)

    def receive(self, seconds: float) -> list[JsonObject]:
        """The frames of the next few seconds. Those that came before a failure are returned first."""
        frames: list[JsonObject] = []
        deadline = time.monotonic() + seconds
        try:
            while len(frames) < MAX_FRAMES and (left := deadline - time.monotonic()) > 0:
                with _as_failure(), suppress(TimeoutError):
                    frames.append(_decoded(self._connection.recv(left)))
        except DownloadFailed:
            if not frames:
                raise
        if frames and (error := frames[0].get("error")):
            raise DownloadFailed(f"the server says: {frames[0].get('message') or error}")
        return frames

    def close(self) -> None:
        self._resources.close()


def _decoded(message: str | bytes) -> JsonObject:
    with suppress(ValueError, RecursionError):
        if isinstance(frame := loads(message), dict):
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
        raise DownloadFailed(f"it is no WebSocket, or redirects ({type(error).__name__})") from error
