from msgspec import Struct, field

from agents.core.identity import TweetIds
from agents.core.tables import Table
from agents.opinion.records import SENTIMENTS


def no_counts() -> dict[str, int]:
    return dict.fromkeys(SENTIMENTS, 0)


class Verdict(Struct, kw_only=True, omit_defaults=True):
    """A tweet in a story."""

    sentiment: str
    score: float
    counted: str  # the sentiment that the tallies hold, which an edit does not change
    time: int
    voice: str | None = None  # a digest; None for a repost
    text: str = ""  # its opening, to quote; empty for a repost
    url: str | None = None
    post: TweetIds = TweetIds()


class Shift(Struct, kw_only=True):
    at: int
    towards: str
    before: dict[str, float]  # shares
    after: dict[str, float]


class Tally(Struct, kw_only=True, omit_defaults=True):
    """A story's opinion. Each count is by sentiment."""

    voices: dict[str, int] = field(default_factory=no_counts)  # each author once, by their latest tweet
    reach: dict[str, int] = field(default_factory=no_counts)  # every tweet and repost
    reposts: int = 0
    latest: int = 0  # event time
    recent: dict[str, str] = field(default_factory=dict)  # the latest voices' sentiments, oldest first
    before: dict[str, float] = field(default_factory=dict)  # the voices between those and the last shift
    shifts: list[Shift] = field(default_factory=list)


class Lesson(Struct, kw_only=True):
    """One label from a user, and what it changed in the model."""

    label: str
    features: list[int]  # hashes of the tweet's words
    steps: list[int]  # added to each such feature's weight for each sentiment, in millionths
    post: TweetIds = TweetIds()


def verdict_key(story: str, document: str) -> str:
    """A tweet that changes story may change partition, so each story has its own row for it."""
    return f"{len(story)}:{story}{document}"


def story_and_document(key: str) -> tuple[str, str]:
    length, rest = key.split(":", 1)
    return rest[: int(length)], rest[int(length) :]


VERDICTS: Table[Verdict] = Table("opinion.verdicts", Verdict)
TALLIES: Table[Tally] = Table("opinion.tallies", Tally, cached=2048)
LESSONS: Table[Lesson] = Table("opinion.lessons", Lesson)  # by document; every partition has them all
