"""Typed JSON, the one format of topics and tables."""

from functools import cache
from typing import Any

import msgspec


def _plain_number(value: Any) -> Any:
    """NumPy's scalars and arrays become Python's."""
    return value.tolist()


encode = msgspec.json.Encoder(enc_hook=_plain_number).encode


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind)


def decode(data: bytes, kind: Any) -> Any:
    return _decoder(kind).decode(data)
