"""The shapes of answers: data, pages and problems."""

from collections.abc import Mapping

from fastapi import Response

from agents.core import raw_json
from stream.codec import encode

MAX_PAGE = 500


def reply(data: object, status: int = 200) -> Response:
    return Response(encode(data), status, media_type="application/json")


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    """The text may quote a client's broken Unicode, which `encode` would refuse."""
    return Response(raw_json.dumps({"detail": detail}), status, headers, "application/json")


def download(content: bytes, name: str, media_type: str) -> Response:
    return Response(content, 200, {"content-disposition": f'attachment; filename="{name}"'}, media_type)
