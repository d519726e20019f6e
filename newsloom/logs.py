"""Logs of long-running processes: one JSON object a line, with no secret in it."""

import json  # noqa: TID251 (orjson cannot write ASCII only, which is valid in a stream of any encoding)
import logging
import sys
from dataclasses import fields
from urllib.parse import urlsplit

from agents.core.identity import iso_time
from newsloom.settings import Settings
from newsloom.wiring import cluster


class JsonFormatter(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        in_url = urlsplit(settings.redis).password or ""
        secret = ("password", "token", "secret")
        named = [str(getattr(settings, f.name)) for f in fields(settings) if f.name.endswith(secret)]
        named += (secret for hook in settings.webhooks for secret in (hook.url, hook.secret))
        self._secrets = [
            secret for secret in (in_url, cluster(settings).current_redis_password(), *named) if secret
        ]

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": iso_time(record.created),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": self._redacted(record.getMessage()),
        }
        if record.exc_info:
            entry["error"] = self._redacted(self.formatException(record.exc_info))
        return json.dumps(entry)

    def _redacted(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text


def log_as_json(settings: Settings) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter(settings))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("stream", "agents", "newsloom"):
        logging.getLogger(package).setLevel(logging.INFO)
    for chatty in ("app", "consumer"):  # Faust logs each step of its services under our subclasses' names
        logging.getLogger(f"stream.kafka.{chatty}").setLevel(logging.WARNING)
    # It warns of every late timer, and timers are late whenever an agent is busy.
    logging.getLogger("mode.timers").setLevel(logging.ERROR)
