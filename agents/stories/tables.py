"""The tables of stories. Only `DOCUMENTS` and `STORIES` hold any document's words."""

from typing import Literal

from msgspec import Struct, field

from agents.records.corrections import Merge, Move, Rename
from agents.records.documents import Document
from agents.records.identity import DocRef, Posted
from agents.records.inputs import Feedback
from agents.watches.records import StandingQuery
from stream.tables import Table

Kind = Literal["article", "tweet"]
KINDS: tuple[Kind, ...] = ("article", "tweet")
LISTING_ROWS = 512


class Retained(Struct, kw_only=True):
    """A document with its place. Other analyses' views rely on these fields."""

    document: Document  # its latest version, with all its readings
    story: str
    subject: str | None
    duplicate_of: DocRef | None
    boilerplate: list[int] = field(default_factory=list)  # indexes of sentences that are page furniture


class Card(Struct, kw_only=True, omit_defaults=True, gc=False):
    """What the agent keeps in memory of a retained document."""

    kind: Kind
    story: str
    page: int  # of `MEMBERS`
    time: int
    arrived: float
    version: int  # a fingerprint of its title and text
    subject: int  # a fingerprint of `Retained.subject`
    marks: list[int]  # fingerprints by which it is found: see `copies.py`
    keys: list[int] = field(default_factory=list)  # an article's most telling terms
    sieve: bytes = b""  # all of an article's pairs of terms: see `sieves.py`
    dated: bool = True
    original: str = ""  # the key of what it is a copy of
    backfill: bool = False
    post: Posted | None = None
    original_author: str | None = None  # so that a repost is found after its original has expired


class Headline(Struct, kw_only=True, omit_defaults=True):
    """One of a story's most central documents. Every word in a story's row comes from these."""

    document: DocRef
    text: str
    titled: bool  # if not, `text` is the start of the document's text
    time: int
    figures: list[str]
    terms: list[int]
    names: list[str]
    subject: str | None
    post: Posted | None = None


class Outlet(Struct, array_like=True):
    articles: int
    publisher: str  # as its name and address suggest


class Story(Struct, kw_only=True, omit_defaults=True):
    """Its counts are all-time."""

    id: str
    first: int
    last: int
    dated: bool = False  # if not, none of its documents had a usable date, and its times are arrivals
    name: str | None = None  # a user's title
    subject: str | None = None
    headlines: list[Headline] = field(default_factory=list)  # the title's first
    articles: int = 0  # reprints left out
    reprints: int = 0
    tweets: int = 0  # reposts too
    reposts: int = 0
    sources: dict[str, Outlet] = field(default_factory=dict)  # of `articles`
    unsourced: int = 0  # articles of unknown source, each a voice of its own
    voices: int = 0
    reviewed: int = 0  # its articles when it was last searched for a second event
    split_from: str | None = None  # with which it does not merge again by itself
    pinned: bool = False  # a user chose its documents, so it never merges or splits by itself
    closed: bool = False  # it began with a pinned document, so clustering adds no article to it
    backfill: bool = False  # it has no live document

    @property
    def title(self) -> str:
        return self.name or (self.headlines[0].text if self.headlines else "")

    @property
    def title_from(self) -> DocRef | None:
        return self.headlines[0].document if self.headlines and not self.name else None

    @property
    def documents(self) -> int:
        return self.articles + self.reprints + self.tweets

    @property
    def kind(self) -> Kind:
        """What shapes it: its articles if it has any."""
        return "article" if self.articles else "tweet"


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
    post: Posted | None = None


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


DOCUMENTS: Table[Retained] = Table("stories.documents", Retained)
CARDS: Table[Card] = Table("stories.cards", Card, cached=0)
# The keys of a story's retained documents, a page a row, and the numbers of its first and last page.
MEMBERS: Table[list[str]] = Table("stories.members", list[str], cached=4096)
PAGES: Table[tuple[int, int]] = Table("stories.pages", tuple[int, int], cached=4096)
STORIES: Table[Story] = Table("stories.stories", Story, cached=4096)
# All stories, spread over `LISTING_ROWS` rows, so that they can be ordered without reading each.
LISTING: Table[dict[str, Listed]] = Table("stories.listing", dict[str, Listed], cached=LISTING_ROWS)
ALIASES: Table[str] = Table("stories.aliases", str)  # the story that each merged story went into
PROFILES: Table[StoredProfile] = Table("stories.profiles", StoredProfile, cached=0)
CORPUS: Table[Sample] = Table("stories.corpus", Sample, cached=0)
PUBLISHERS: Table[str] = Table("stories.publishers", str)  # as users named them, by source
TOMBSTONES: Table[Tombstone] = Table("stories.tombstones", Tombstone)
DELETED_POSTS: Table[float] = Table("stories.deleted-posts", float)
FEEDBACK: Table[list[KeptFeedback]] = Table("stories.feedback", list[KeptFeedback])  # by document
WAITING: Table[Waiting] = Table("stories.waiting", Waiting)
WATCHES: Table[StandingQuery] = Table("stories.watches", StandingQuery)


def page_key(story: str, page: int) -> str:
    return f"{story}\t{page}"
