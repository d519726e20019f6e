"""What the opinion agent stores."""

from msgspec import Struct, field

from agents.core import labels
from agents.core.identity import DocRef, TweetIds
from agents.core.tables import Table
from agents.opinion.records import SENTIMENTS

MAX_LABELS = 10_000


def no_counts() -> dict[str, int]:
    return dict.fromkeys(SENTIMENTS, 0)


class TweetSentiment(Struct, kw_only=True, omit_defaults=True):
    """A tweet in a story."""

    sentiment: str
    score: float
    counted: str  # the sentiment that the story's counts hold, which an edit does not change
    time: int
    voice: str | None = None  # a hash of its author; None for a repost
    text: str = ""  # its opening, to quote; empty for a repost
    url: str | None = None
    post: TweetIds = TweetIds()


class Shift(Struct, kw_only=True):
    at: int
    towards: str
    before: dict[str, float]  # shares
    after: dict[str, float]


class StoryOpinion(Struct, kw_only=True, omit_defaults=True):
    """A story's opinion. Each count is by sentiment."""

    voices: dict[str, int] = field(default_factory=no_counts)  # each author once, by their latest tweet
    reach: dict[str, int] = field(default_factory=no_counts)  # every tweet and repost
    reposts: int = 0
    latest: int = 0  # event time
    recent: dict[str, str] = field(default_factory=dict)  # the latest voices' sentiments, oldest first
    before: dict[str, float] = field(default_factory=dict)  # the voices between those and the last shift
    shifts: list[Shift] = field(default_factory=list)


class LabelUpdate(Struct, kw_only=True):
    """One label from a user, and what it changed in the model."""

    label: str
    features: list[int]  # hashes of the tweet's words
    steps: list[int]  # added to each such feature's weight for each sentiment, in millionths
    post: TweetIds = TweetIds()


def tweet_key(story: str, document: str) -> str:
    """A tweet that changes story may change partition, so each story has its own row for it."""
    return f"{len(story)}:{story}{document}"


def story_and_document(key: str) -> tuple[str, DocRef]:
    length, rest = key.split(":", 1)
    return rest[: int(length)], DocRef.from_key(rest[int(length) :])


TWEET_SENTIMENTS: Table[TweetSentiment] = Table(
    "opinion.verdicts",
    TweetSentiment,
    per=lambda key: [labels.story(story_and_document(key)[0])],
    belongs_to=lambda key, tweet: labels.document(story_and_document(key)[1], tweet.post),
    keep=lambda config: config.retain_tweets,
)
STORY_OPINIONS: Table[StoryOpinion] = Table("opinion.tallies", StoryOpinion, cached=2048, per="story")
LABELS: Table[LabelUpdate] = Table(  # by document; every partition has them all
    "opinion.lessons",
    LabelUpdate,
    belongs_to=lambda key, update: labels.document(DocRef.from_key(key), update.post),
    keep=lambda _: MAX_LABELS,
    backfill_first=False,
)
