"""Text as numbers, so that working state can recognise words without holding them."""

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
    """48 bits: no two texts in a table share one, and any JSON reader keeps it exact."""
    return int.from_bytes(blake2b(text.encode(), digest_size=6).digest())


def wording(text: str) -> int:
    return fingerprint("".join(WORD.findall(text.casefold())))


def term_ids(terms: Collection[str], lang: str) -> Ids:
    """One spelling in two languages is two terms, since it is not equally rare in both."""
    return np.fromiter(map(crc32, map(str.encode, terms), repeat(crc32(lang.encode()))), np.int64, len(terms))
