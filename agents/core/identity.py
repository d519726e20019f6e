"""How documents, times and derived ids are written."""

import hashlib
from datetime import UTC, datetime

from msgspec import Struct

UNKNOWN_SOURCE = "unknown"  # not one publisher: each such document is a voice of its own
REFERENCE_SOURCE = "reference"  # the source under which a reference is forgotten, with its subject as the id
DAY = 86_400


class DocRef(Struct, frozen=True, order=True):
    source: str
    id: str

    @property
    def key(self) -> str:
        """Its key in tables. Intake lets no tab into a source's name."""
        return f"{self.source}\t{self.id}"

    @classmethod
    def from_key(cls, key: str) -> "DocRef":
        return cls(*key.split("\t", 1))


class TweetIds(Struct, frozen=True, array_like=True, gc=False):
    """What a row keeps beside a tweet's `DocRef`, so that a platform's notices can find it."""

    author: str | None = None
    repost_of: str | None = None
    alias: str | None = None


def stable_id(*parts: object) -> str:
    """The same short id for the same parts, in any process."""
    return hashlib.sha256("\x1f".join(map(str, parts)).encode()).hexdigest()[:16]


def subject_key(subject: str) -> str:
    """Subjects match without regard to case or spacing."""
    return " ".join(subject.replace("_", " ").casefold().replace("i̇", "i").replace("ı", "i").split())


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()[:19] + "Z"


def iso_date(seconds: float) -> str:
    return iso_time(seconds)[:10]
