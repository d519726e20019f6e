"""Hashes of text, so that tables can recognise words without storing them."""

from hashlib import blake2b
from zlib import crc32

from agents.text.words import ALPHANUMERIC


def fingerprint(text: str) -> int:
    """A hash of 48 bits: enough to avoid collisions in a table, and exact in any JSON reader."""
    return int.from_bytes(blake2b(text.encode(), digest_size=6).digest())


def fingerprint32(text: str) -> int:
    """A faster hash of 32 bits, for where a rare collision does no harm."""
    return crc32(text.encode(errors="replace"))


def letters_of(text: str) -> str:
    """The text without case, spaces or punctuation."""
    return "".join(ALPHANUMERIC.findall(text.casefold()))


def wording(text: str) -> int:
    """A fingerprint that ignores case, spaces and punctuation."""
    return fingerprint(letters_of(text))
