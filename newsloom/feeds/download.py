"""HTTP downloads that are bounded in time and size, and that a stranger cannot aim at a private address."""

import ipaddress
import logging
import socket
import ssl
import time
import urllib.request
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache

import httpx

from newsloom.feeds.config import FeedsConfig

MAX_REDIRECTS = 5
USER_AGENT = "newsloom (feed reader)"
_HEADERS = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_GZIP = 16 + zlib.MAX_WBITS

logging.getLogger("httpx").setLevel(logging.WARNING)  # it logs each URL, keys and all

Origin = tuple[str, str, int | None]


class DownloadFailed(Exception):
    """A download failed. The message never includes the URL, which may hold a secret."""

    def __init__(self, reason: str, *, status: int = 0, retry_after: int = 0) -> None:
        super().__init__(reason)
        self.status, self.gone, self.retry_after = status, status == httpx.codes.GONE, retry_after
        self.reason = reason[:300].encode(errors="replace").decode()  # fit to be stored and shown


def refusal(status: int, retry_after: str) -> DownloadFailed:
    return DownloadFailed(
        f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip(),
        status=status,
        retry_after=int(retry_after[:9]) if retry_after.isdecimal() else 0,
    )


@contextmanager
def as_failure() -> Iterator[None]:
    """A parser's fault on one feed is that feed's failure."""
    try:
        yield
    except DownloadFailed:
        raise
    except Exception as error:
        raise DownloadFailed(f"it could not be read ({type(error).__name__})") from error


@dataclass(frozen=True)
class Download:
    url: str  # after redirects
    headers: httpx.Headers
    content: bytes | None  # None if it has not been modified


class Downloader:
    """Fetches one URL that the user gave, and then the pages that it leads to.

    The user's URL may be private. Any other must be public, or on the same private server.
    """

    def __init__(self, config: FeedsConfig) -> None:
        self.timeout = config.feed_timeout_seconds
        self._megabytes = config.feed_max_megabytes
        self._private_origin: Origin | None = None

    def given(self, url: str, headers: dict[str, str]) -> Download:
        return self._get(url, headers, trusted=True)

    def linked(self, url: str, headers: dict[str, str] | None = None) -> Download:
        return self._get(url, headers or {}, trusted=False)

    def socket_to(self, url: httpx.URL, trusted: bool) -> socket.socket | None:
        """A connection to an address that was checked, or None if a proxy must make it. Raises `OSError`."""
        addresses, port = self._addresses(url, trusted), url.port or (443 if url.scheme == "https" else 80)
        if _is_proxied(url):
            return None
        for address in addresses[:-1]:
            with suppress(OSError):
                return _connected(address, port, self.timeout / len(addresses))
        return _connected(addresses[-1], port, self.timeout)

    def _get(self, address: str, headers: dict[str, str], *, trusted: bool) -> Download:
        deadline = time.monotonic() + self.timeout
        try:
            url = httpx.URL(address)
            for _ in range(MAX_REDIRECTS + 1):
                response, content = self._request(url, self._addresses(url, trusted), headers, deadline)
                if not response.has_redirect_location:
                    return _finished(url, response, content)
                target, trusted = url.join(response.headers["location"]), False
                # Credentials follow a redirect only to the same server, or to its https.
                upgraded = _origin(target) == ("https", url.host, None)
                same = _origin(target) == _origin(url) or upgraded
                headers = {name: v for name, v in headers.items() if same or name != "Authorization"}
                url = target.copy_with(userinfo=url.userinfo) if same and url.userinfo else target
        except httpx.TimeoutException as error:
            raise DownloadFailed(f"no whole answer within {self.timeout:g} seconds") from error
        except socket.gaierror as error:
            raise DownloadFailed("its host name is not known") from error
        except (httpx.InvalidURL, UnicodeError) as error:
            raise DownloadFailed("it is, or leads to, a URL that is not valid") from error
        except (httpx.HTTPError, OSError, zlib.error) as error:
            raise DownloadFailed(f"the download failed ({error})") from error
        raise DownloadFailed(f"it redirects more than {MAX_REDIRECTS} times")

    def _addresses(self, url: httpx.URL, trusted: bool) -> list[str]:
        if url.scheme not in ("http", "https") or not url.host:
            raise DownloadFailed("it leads to a URL that is not http(s)")
        if trusted and _is_proxied(url):
            return []
        found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        if trusted and not any(map(is_public, addresses)):
            self._private_origin = _origin(url)
        if not (trusted or _origin(url) == self._private_origin or all(map(is_public, addresses))):
            raise DownloadFailed("it leads to a private address, which is refused")
        return addresses

    def _request(
        self, url: httpx.URL, addresses: list[str], headers: dict[str, str], deadline: float
    ) -> tuple[httpx.Response, bytes]:
        """Connects to the very addresses that were checked, since a second look-up may give others."""
        proxied = _is_proxied(url)
        targets = [url] if proxied else [url.copy_with(host=address) for address in addresses]
        headers = _HEADERS | headers | {"Host": url.netloc.decode()}
        extensions = {} if proxied else {"sni_hostname": url.raw_host.decode()}
        with httpx.Client(verify=tls_context(), trust_env=proxied) as client:
            while True:
                left = max(0.001, deadline - time.monotonic())
                timeout = httpx.Timeout(left, connect=left / len(targets))
                try:
                    with client.stream(
                        "GET", targets.pop(0), headers=headers, timeout=timeout, extensions=extensions
                    ) as response:
                        return response, self._body(response, deadline) if response.is_success else b""
                except (httpx.ConnectError, httpx.ConnectTimeout):
                    if not targets:
                        raise

    def _body(self, response: httpx.Response, deadline: float) -> bytes:
        """Inflates by hand, because httpx would inflate a whole chunk before its size could be checked."""
        limit, body = int(self._megabytes * 2**20), bytearray()
        inflater = None
        for chunk in response.iter_raw():
            if not body and inflater is None and chunk[:1] == b"\x1f":  # also a .gz file, served as it is
                inflater = zlib.decompressobj(_GZIP)
            body += inflater.decompress(chunk, limit + 1 - len(body)) if inflater else chunk
            if max(len(body), response.num_bytes_downloaded) > limit:
                raise DownloadFailed(
                    f"it is larger than {self._megabytes:g} MB (NEWSLOOM_FEED_MAX_MEGABYTES)"
                )
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("too slow")
        if inflater and not inflater.eof:
            raise DownloadFailed("it is cut short")
        return bytes(body)


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def same_server(first: str, second: str) -> bool:
    return _origin(httpx.URL(first)) == _origin(httpx.URL(second))


def _finished(url: httpx.URL, response: httpx.Response, content: bytes) -> Download:
    if response.status_code == httpx.codes.NOT_MODIFIED:
        return Download(str(url), response.headers, None)
    if response.is_success:
        return Download(str(url), response.headers, content)
    raise refusal(response.status_code, response.headers.get("retry-after", ""))


def _connected(address: str, port: int, timeout: float) -> socket.socket:
    connection = socket.create_connection((address, port), timeout)
    connection.settimeout(None)
    return connection


def _origin(url: httpx.URL) -> Origin:
    return url.scheme, url.host, url.port


def _is_proxied(url: httpx.URL) -> bool:
    has_proxy = urllib.request.getproxies().keys() & {url.scheme, "all"}
    return bool(has_proxy) and not urllib.request.proxy_bypass(url.host)


@cache
def tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()
