"""Hashes of text, so that tables can recognise words without storing them."""

import re
from collections.abc import Collection
from hashlib import blake2b
from itertools import repeat
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Floats = NDArray[np.float64]

WORD = re.compile(r"[^\W_]+")


def fingerprint(text: str) -> int:
    """A hash of 48 bits: enough to avoid collisions in a table, and exact in any JSON reader."""
    return int.from_bytes(blake2b(text.encode(), digest_size=6).digest())


def wording(text: str) -> int:
    return fingerprint("".join(WORD.findall(text.casefold())))


def term_ids(terms: Collection[str], lang: str) -> Ids:
    """A hash of each term with its language, since one spelling is not equally rare in two languages."""
    return np.fromiter(map(crc32, map(str.encode, terms), repeat(crc32(lang.encode()))), np.int64, len(terms))
