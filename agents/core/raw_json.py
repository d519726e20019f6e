"""Reads and writes users' JSON, which may hold things that orjson refuses or changes."""

import json  # noqa: TID251 (for what orjson cannot do, as each use explains)
from typing import Any

import orjson

JsonObject = dict[str, Any]  # as a user sent it, with no field checked yet

# Unlike orjson, it can read one value from the middle of a text. pandas writes NaN for a missing value.
STREAM_DECODER = json.JSONDecoder(parse_constant=lambda _: None)
JSONDecodeError = json.JSONDecodeError
_DIGITS_AND_BRACKETS = bytes.maketrans(b"123456789{", b"000000000[")
_MAX_BRACKETS = 250  # orjson can read deeper nesting than it, or Python, can write again


def loads(data: str | bytes) -> Any:
    """Parse JSON, keeping every integer exact. Raises `ValueError` or `RecursionError`."""
    raw = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    shape = raw.translate(_DIGITS_AND_BRACKETS)
    # orjson rounds an integer of over 64 bits to a float, which would change an id.
    if b"0" * 20 not in shape and b"-" + b"0" * 19 not in shape and shape.count(b"[") <= _MAX_BRACKETS:
        try:
            return orjson.loads(raw)
        except orjson.JSONDecodeError:
            pass  # it refuses NaN, lone surrogates, byte-order marks and UTF-16
    return json.loads(data, parse_constant=lambda _: None)


def dumps(value: object) -> bytes:
    """Write compact JSON in UTF-8. A lone surrogate is written as its escape."""
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:  # it refuses lone surrogates, integers of over 64 bits and deep nesting
        return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")
