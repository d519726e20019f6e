"""How a client proves to Kafka who it is: with a password, a certificate or an OAuth token."""

import asyncio
import ssl
import threading
import time
from typing import Any
from urllib.parse import quote_plus, urlsplit

from aiokafka.abc import AbstractTokenProvider
from msgspec import MsgspecError, Struct, json

from stream.errors import UserError
from stream.kafka.cluster import Cluster

TOKEN_SECONDS = 5
RENEW_AFTER = 0.8  # of a token's lifetime
# The codes of RFC 6749. The rest of a refusal is never shown, since it may repeat the secret.
_REFUSALS = (
    "invalid_client",
    "invalid_scope",
    "invalid_request",
    "unauthorized_client",
    "unsupported_grant_type",
)


class NoToken(ConnectionError):
    """aiokafka takes this for a failed connection, and tries again. Any other error would end its tasks."""


class _Token(Struct):
    access_token: str
    expires_in: float = 60


class Tokens(AbstractTokenProvider):  # type: ignore[misc]
    """Gets tokens by OAuth's client credentials grant. Clients on any thread may share it."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._lock = cluster, threading.Lock()
        self._token, self._renew_at, self._expires_at = "", 0.0, 0.0

    async def token(self) -> str:
        return await asyncio.to_thread(self._current)

    def extensions(self) -> dict[str, str]:
        return dict(pair.split("=", 1) for pair in self._cluster.oauth_extensions)

    def _current(self) -> str:
        with self._lock:
            if (now := time.time()) >= self._renew_at:
                try:
                    fresh = self._request()
                    self._token, self._expires_at = fresh.access_token, now + fresh.expires_in
                    self._renew_at = now + RENEW_AFTER * fresh.expires_in
                except NoToken:
                    if time.time() >= self._expires_at:
                        raise
            return self._token

    def _request(self) -> _Token:
        import httpx

        cluster, url = self._cluster, urlsplit(self._cluster.oauth_url)
        endpoint = f"The token endpoint at {url.netloc.rpartition('@')[2]}"
        trusted = ssl.create_default_context()
        if cluster.ca_file:  # the endpoint may be a public one, or share Kafka's private authority
            trusted.load_verify_locations(cluster.ca_file)
        try:
            response = httpx.post(
                cluster.oauth_url,
                data={"grant_type": "client_credentials"}
                | ({"scope": cluster.oauth_scope} if cluster.oauth_scope else {}),
                auth=(quote_plus(cluster.username), quote_plus(cluster.password)),
                verify=trusted,
                timeout=TOKEN_SECONDS,
                trust_env=url.scheme == "https",  # a proxy must not see the secret
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise NoToken(f"{endpoint} does not answer ({error}). Check NEWSLOOM_KAFKA_OAUTH_URL.") from None
        try:
            if response.is_success:
                return json.decode(response.content, type=_Token, strict=False)
        except MsgspecError:
            pass
        code = next((f", {code}" for code in _REFUSALS if code in response.text), "")
        raise NoToken(
            f"{endpoint} gave no token (HTTP {response.status_code}{code}). Check NEWSLOOM_KAFKA_OAUTH_URL, "
            "NEWSLOOM_KAFKA_OAUTH_SCOPE, and the client's id and secret in NEWSLOOM_KAFKA_USERNAME and "
            "NEWSLOOM_KAFKA_PASSWORD."
        )


def security_options(cluster: Cluster) -> dict[str, Any]:
    """In the form that aiokafka takes them."""
    options: dict[str, Any] = {"security_protocol": cluster.security}
    if cluster.security.endswith("SSL"):
        options["ssl_context"] = _tls_context(cluster)
    if cluster.security.startswith("SASL"):
        options["sasl_mechanism"] = cluster.sasl_mechanism
        if cluster.sasl_mechanism == "OAUTHBEARER":
            options["sasl_oauth_token_provider"] = Tokens(cluster)
        else:
            options["sasl_plain_username"], options["sasl_plain_password"] = (
                cluster.username,
                cluster.password,
            )
    return options


def _tls_context(cluster: Cluster) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=cluster.ca_file or None)
    except OSError as error:
        raise UserError(f"NEWSLOOM_KAFKA_CA_FILE must name a PEM file of certificates ({error}).") from error
    if cluster.cert_file:
        try:
            # Even an empty password keeps OpenSSL from asking for one at the terminal.
            context.load_cert_chain(cluster.cert_file, cluster.key_file or None, cluster.key_password)
        except OSError as error:
            raise UserError(
                f"Cannot load the client certificate ({error}). NEWSLOOM_KAFKA_CERT_FILE and "
                "NEWSLOOM_KAFKA_KEY_FILE must name PEM files that belong together, and an encrypted key "
                "needs NEWSLOOM_KAFKA_KEY_PASSWORD."
            ) from error
    return context
