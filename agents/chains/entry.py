"""An article's word counts, as the search index stores them and a `Corpus` takes them."""

from array import array
from collections.abc import Mapping

from msgspec import Struct

from agents.core.identity import DocRef

MAX_COUNT = 2**15 - 1


class Entry(Struct, frozen=True, array_like=True, gc=False):
    ref: DocRef
    time: int
    story: str
    headline: str
    url: str | None
    duplicate: bool
    words: bytes  # their numbers, of 32 bits
    counts: bytes  # of 16 bits


def packed(bag: Mapping[int, int]) -> tuple[bytes, bytes]:
    """The `words` and `counts` for these counts by word number."""
    return array("i", bag).tobytes(), array("h", [min(n, MAX_COUNT) for n in bag.values()]).tobytes()
