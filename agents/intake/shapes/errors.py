"""The replies in which an API says that a request failed."""

import re
from http import HTTPStatus

from agents.core.raw_json import JsonObject
from agents.intake.fields import usual_fields
from stream.errors import Rejection

_FAULTS = ("error", "errors", "fault")
_CODES = ("status", "code", "statusCode", "status_code", "httpCode")
_EXPLANATIONS = ("message", "error_description", "detail", "info", "faultstring", "text", "description")
_WRAPPERS = (*_FAULTS, "results", "title", "httpReason")
# An API gateway sends nothing but a `message`, which is also a usual name for a post's text.
_GATEWAY = re.compile(
    "|".join(re.escape(status.phrase) for status in HTTPStatus if status >= 400)
    + r"|(?:invalid|missing|no) (?:authentication|api key).{0,30}|(?:api )?(?:rate )?limit exceeded",
    re.IGNORECASE,
)


def read(row: JsonObject) -> None:
    """Raises `Rejection`, with the API's own words, if the row is such a reply."""
    reply = row["response"] if isinstance(row.get("response"), dict) else row  # as the Guardian's are
    if _reports_failure(reply) and not _has_news(reply):
        raise Rejection(f"it is an API's error reply, not news: {_explanation(reply) or 'it gives no cause'}")


def _reports_failure(reply: JsonObject) -> bool:
    return (
        any(map(reply.get, _FAULTS))
        or reply.get("status") in ("error", "ERROR", "fail", "failed")
        or reply.get("success", reply.get("ok")) is False
        or any(name in reply and re.fullmatch(r"[45]\d\d", str(reply[name])) for name in _CODES)
        or ("detail" in reply and "/problems/" in str(reply.get("type")))
        or (reply.keys() == {"message"} and _GATEWAY.fullmatch(str(reply["message"]).rstrip(".")) is not None)
    )


def _has_news(reply: JsonObject) -> bool:
    """A reply may list errors beside its results, and a record may have a `status` of its own."""
    rest = {name: value for name, value in reply.items() if name not in (*_FAULTS, "message", "description")}
    return bool(
        usual_fields(rest).keys() & {"text", "id", "source"}
        or rest.keys() & {"query", "action", "label"}
        or (isinstance(rest.get("data"), dict) and rest["data"].keys() & {"id", "text"})
        or any(value and isinstance(value, list) and isinstance(value[0], dict) for value in rest.values())
    )


def _explanation(value: object) -> str:
    if isinstance(value, list):
        return _explanation(value[0]) if value else ""
    if isinstance(value, dict):
        named = [value[name] for name in (*_EXPLANATIONS, *_WRAPPERS) if name in value]
        return next(filter(None, map(_explanation, named or value.values())), "")
    return value if isinstance(value, str) else ""
