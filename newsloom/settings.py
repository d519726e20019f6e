"""All settings, from the environment or a TOML file. The environment wins."""

import difflib
import ipaddress
import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import Field, dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal, get_origin
from urllib.parse import urlsplit

import msgspec
import orjson
from platformdirs import user_config_path, user_data_path

from agents.core.settings import setting
from agents.registry import Config
from newsloom.feeds.config import FeedsConfig
from newsloom.web.config import WebConfig
from newsloom.webhooks.config import WebhooksConfig
from newsloom.wikipedia.config import WikipediaConfig
from stream.errors import UserError
from stream.kafka.topic_config import LEAST_MESSAGE_BYTES, WANTED_MESSAGE_BYTES

PREFIX = "NEWSLOOM_"
FILE_VARIABLE = "NEWSLOOM_SETTINGS"
MAX_PARTITIONS = 256
_REDIS_URL = re.compile(r"rediss?://([^/]*@)?([\w.-]+|\[[\da-f:]+\])(:(?P<port>\d{1,5}))?(/\d*)?(\?.*)?")
_SENTINEL_URL = re.compile(r"rediss?\+sentinel://([^/]*@)?(?P<hosts>[\w.:,-]+)/[\w.-]+(/\d*)?(\?.*)?")


@dataclass(frozen=True, kw_only=True)
class Settings(WebConfig, WebhooksConfig, FeedsConfig, WikipediaConfig, Config):
    kafka: str = setting("127.0.0.1:9092", "Kafka's HOST:PORT; several are separated by commas")
    redis: str = setting(
        "redis://127.0.0.1:6380/0",
        "Redis's URL; rediss:// for TLS, redis+sentinel:// for Sentinel",
        secret=True,
    )
    redis_password: str = setting(
        "", "Redis's password, if its URL has none. `up` makes its own", secret=True
    )
    redis_sentinel_password: str = setting("", "The Sentinels' password, if it is not Redis's", secret=True)
    http: str = setting("127.0.0.1:8600", "The HOST:PORT of the API and dashboard")
    prefix: str = setting("newsloom", "Starts each topic, consumer group and Redis key")
    home: Path = setting(user_data_path("newsloom"), "Where `up` keeps its data and logs")
    partitions: int = setting(
        4, "Partitions of each topic that has several, in a new state", least=1, most=MAX_PARTITIONS
    )
    replication: int = setting(0, "Replicas of each new topic; 0 means one a broker, up to three", least=0)
    kafka_retention_days: float = setting(30.0, "How long topics keep their records", least=1)
    kafka_security: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = setting(
        "PLAINTEXT", "PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL"
    )
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] = setting(
        "PLAIN", "PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER"
    )
    kafka_username: str = setting("", "For SASL; with OAuth, the client's id")
    kafka_password: str = setting("", "For SASL; with OAuth, the client's secret", secret=True)
    kafka_oauth_url: str = setting("", "The endpoint that gives OAuth tokens for Kafka")
    kafka_oauth_scope: str = setting("", "The scope to ask that endpoint for")
    kafka_oauth_extensions: tuple[str, ...] = setting((), "NAME=VALUE pairs that Kafka wants with a token")
    kafka_cert_file: str = setting("", "The client certificate for Kafka, in PEM")
    kafka_key_file: str = setting("", "Its private key, unless the certificate's file holds it")
    kafka_key_password: str = setting("", "The password of that key, if it is encrypted", secret=True)
    kafka_message_bytes: int = setting(
        0, "The largest message that Kafka takes; 0 means ask Kafka", least=0, most=WANTED_MESSAGE_BYTES
    )
    kafka_compression: Literal["lz4", "gzip", "none"] = setting("lz4", "lz4, gzip or none")
    kafka_ca_file: str = setting("", "The certificates to trust for Kafka, in place of the system's")
    erase_minutes: float = setting(
        15.0, "How soon forgotten text is erased from Redis's files and from lasting topics", least=0.01
    )
    worker_http: str = setting("", "A HOST:PORT on which each worker serves its health and metrics")

    def keeping_everything(self) -> "Settings":
        """For a run over files, whose output covers all that it read."""
        unlimited: dict[str, Any] = {f.name: 2**62 for f in fields(self) if f.name.startswith("retain_")}
        return replace(self, **unlimited)


def load_settings(environment: Mapping[str, str] = os.environ) -> Settings:
    known = {field.name: field for field in fields(Settings)}
    path = Path(environment.get(FILE_VARIABLE) or user_config_path("newsloom") / "settings.toml")
    values = {}
    for key, value in _read_file(path, required=FILE_VARIABLE in environment).items():
        name = key.lower().removeprefix(PREFIX.lower())
        if name not in known:
            raise UserError(f"{path} has an unknown setting, {key}.{_suggestion(name, known, '')}")
        values[name] = _converted(known[name], value, f"{key} in {path}")
    for variable, text in environment.items():
        if variable.startswith(PREFIX) and text.strip():
            name = variable.removeprefix(PREFIX).lower()
            if name in known:
                values[name] = _converted(known[name], text.strip(), variable)
            # Other programs, Kubernetes among them, set variables with our prefix too.
            elif suggestion := _suggestion(name, known, PREFIX):
                raise UserError(f"{variable} is not a setting.{suggestion}")
    return _checked(Settings(**values))


def host_and_port(address: str, name: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address.strip()}")
        if parts.hostname and parts.port and not parts.path:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise UserError(f"{name} is {address!r}, but must be HOST:PORT, such as 127.0.0.1:9092.")


def loopback_address(host: str) -> str | None:
    """The IP address of `host`, if that is this machine."""
    address = "127.0.0.1" if host == "localhost" else host
    with suppress(ValueError):
        return address if ipaddress.ip_address(address).is_loopback else None
    return None


def _read_file(path: Path, *, required: bool) -> dict[str, Any]:
    if not required and not path.exists():
        return {}
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot read the settings in {path}: {error}") from error


def _suggestion(name: str, known: Mapping[str, Any], prefix: str) -> str:
    close = difflib.get_close_matches(name, known, 1, cutoff=0.88 if prefix else 0.6)
    return f" Did you mean {prefix + close[0].upper() if prefix else close[0]}?" if close else ""


def _converted(field: Field[Any], value: Any, where: str) -> Any:
    advice = f"It is: {field.metadata['help']}."
    try:
        if isinstance(value, str) and get_origin(field.type) is tuple:
            listed = [item.strip() for item in value.split(",") if item.strip()]
            value = orjson.loads(value) if value.startswith("[") else listed
        value = msgspec.convert(value, field.type, strict=False, dec_hook=lambda _, v: Path(v).expanduser())
    except (msgspec.MsgspecError, orjson.JSONDecodeError, TypeError) as error:
        raise UserError(f"{where} is wrong: {error}. {advice}") from error
    least, most = field.metadata["least"], field.metadata["most"]
    if least is not None and not value >= least:
        raise UserError(f"{where} is {value}, but must be at least {least}. {advice}")
    if most is not None and not value <= most:
        raise UserError(f"{where} is {value}, but must be at most {most}. {advice}")
    return value


def _check_kafka(settings: Settings) -> None:
    # Whoever sets these expects a secured connection, and would not notice a plain one.
    uses = {"SASL": ("username", "password", "oauth_url"), "SSL": ("ca_file", "cert_file")}
    for needs, name in ((needs, name) for needs, names in uses.items() for name in names):
        if getattr(settings, f"kafka_{name}") and needs not in settings.kafka_security:
            raise UserError(
                f"NEWSLOOM_KAFKA_{name.upper()} is set, but NEWSLOOM_KAFKA_SECURITY is "
                f"{settings.kafka_security}, which does not use it. It needs {needs}, as in SASL_SSL."
            )
    for name, needs in (
        ("key_file", "cert_file"),
        ("key_password", "cert_file"),
        ("oauth_scope", "oauth_url"),
        ("oauth_extensions", "oauth_url"),
    ):
        if getattr(settings, f"kafka_{name}") and not getattr(settings, f"kafka_{needs}"):
            raise UserError(
                f"NEWSLOOM_KAFKA_{name.upper()} is set, so NEWSLOOM_KAFKA_{needs.upper()} must be."
            )
    if (settings.kafka_sasl_mechanism == "OAUTHBEARER") != bool(settings.kafka_oauth_url):
        raise UserError("NEWSLOOM_KAFKA_OAUTH_URL and the SASL mechanism OAUTHBEARER each need the other.")
    if settings.kafka_oauth_url and not _keeps_secrets(settings.kafka_oauth_url):
        raise UserError("NEWSLOOM_KAFKA_OAUTH_URL must be an https:// URL, since it is sent a secret.")
    if not all(re.fullmatch(r"[A-Za-z]+=[ -~]+", pair) for pair in settings.kafka_oauth_extensions):
        raise UserError("NEWSLOOM_KAFKA_OAUTH_EXTENSIONS must be NAME=VALUE pairs, separated by commas.")
    if 0 < settings.kafka_message_bytes < LEAST_MESSAGE_BYTES:
        raise UserError(f"NEWSLOOM_KAFKA_MESSAGE_BYTES must be 0, or at least {LEAST_MESSAGE_BYTES}.")


def _keeps_secrets(address: str) -> bool:
    with suppress(ValueError):
        url = urlsplit(address)
        if url.hostname:
            return url.scheme == "https" or (url.scheme == "http" and bool(loopback_address(url.hostname)))
    return False


def _checked(settings: Settings) -> Settings:
    for address in settings.kafka.split(","):
        host_and_port(address, "NEWSLOOM_KAFKA")
    host_and_port(settings.http, "NEWSLOOM_HTTP")
    if settings.worker_http:
        host_and_port(settings.worker_http, "NEWSLOOM_WORKER_HTTP")
    if sentinels := _SENTINEL_URL.fullmatch(settings.redis):
        for address in sentinels["hosts"].split(","):
            host_and_port(address, "A Sentinel in NEWSLOOM_REDIS")
    elif not (url := _REDIS_URL.fullmatch(settings.redis)) or int(url["port"] or 0) > 65_535:
        raise UserError(
            "NEWSLOOM_REDIS must be a URL such as redis://127.0.0.1:6380/0, "
            "or redis+sentinel://HOST:PORT,HOST:PORT/NAME."
        )
    _check_kafka(settings)
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,99}", settings.prefix, re.ASCII):
        raise UserError(
            f"NEWSLOOM_PREFIX is {settings.prefix!r}, but may hold only letters, digits, - and _."
        )
    return settings
