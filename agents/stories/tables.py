"""The working state of the stories agent. None of these tables holds a document's words."""

from msgspec import Struct, field

from agents.core.corrections import Merge, Move, Rename
from agents.core.identity import TweetIds
from agents.core.inputs import Feedback
from agents.core.stories import Kind
from agents.core.tables import Table
from agents.core.watches import StandingQuery

KINDS: tuple[Kind, ...] = ("article", "tweet")
LISTING_ROWS = 512


class Card(Struct, kw_only=True, omit_defaults=True, gc=False):
    """What the agent keeps in memory of a retained document."""

    kind: Kind
    story: str
    page: int  # of `MEMBERS`
    time: int
    arrived: float
    version: int  # a fingerprint of its title and text
    subject: int  # a fingerprint of `DocumentRow.subject`
    marks: list[int]  # fingerprints by which it is found: see `copies.py`
    keys: list[int] = field(default_factory=list)  # an article's most telling terms
    sieve: bytes = b""  # all of an article's pairs of terms: see `sieves.py`
    dated: bool = True
    original: str = ""  # the key of what it is a copy of
    backfill: bool = False
    post: TweetIds | None = None
    original_author: str | None = None  # so that a repost is found after its original has expired


class Listed(Struct, array_like=True, gc=False):
    """What stories are ordered by."""

    last: int
    articles: int
    tweets: int


class StoredProfile(Struct, kw_only=True, omit_defaults=True):
    """A `Profile`, with its place among the stories that are open to new documents."""

    kind: Kind
    lang: str
    terms: list[int]
    weights: list[list[int]]
    keys: list[int]
    size: int
    times: tuple[int, int, int]
    dated: bool
    closed: bool = False
    backfill: bool = False


class Sample(Struct, kw_only=True, omit_defaults=True):
    """A recent document's part in the counts of terms and of repeated sentences."""

    kind: Kind
    lang: str
    terms: list[int]
    sentences: list[int] = field(default_factory=list)
    backfill: bool = False
    post: TweetIds | None = None


class Tombstone(Struct, omit_defaults=True):
    asked: float
    text: list[int] = field(default_factory=list)  # fingerprints by which its copies are known
    time: int = 0  # of an article: one that is dated before it is no copy of it


class Waiting(Struct, omit_defaults=True):
    """What names a document or story that has not come yet."""

    corrections: list[Move | Merge | Rename] = field(default_factory=list)
    feedback: list[Feedback] = field(default_factory=list)


class KeptFeedback(Struct):
    feedback: Feedback
    stories: list[str]  # those that have been sent it


CARDS: Table[Card] = Table("stories.cards", Card, cached=0)
# All stories, spread over `LISTING_ROWS` rows, so that they can be ordered without reading each.
LISTING: Table[dict[str, Listed]] = Table("stories.listing", dict[str, Listed], cached=LISTING_ROWS)
PROFILES: Table[StoredProfile] = Table("stories.profiles", StoredProfile, cached=0)
CORPUS: Table[Sample] = Table("stories.corpus", Sample, cached=0)
PUBLISHERS: Table[str] = Table("stories.publishers", str)  # as users named them, by source
TOMBSTONES: Table[Tombstone] = Table("stories.tombstones", Tombstone)
DELETED_POSTS: Table[float] = Table("stories.deleted-posts", float)
FEEDBACK: Table[list[KeptFeedback]] = Table("stories.feedback", list[KeptFeedback])  # by document
WAITING: Table[Waiting] = Table("stories.waiting", Waiting)
WATCHES: Table[StandingQuery] = Table("stories.watches", StandingQuery)
