"""The working state of the stories agent. None of these tables holds a document's words."""

from msgspec import Struct, field

from agents.core import labels
from agents.core.corrections import Merge, Move, Rename
from agents.core.identity import DocRef, TweetIds
from agents.core.inputs import Feedback
from agents.core.stories import Kind
from agents.core.tables import Table
from agents.core.watches import StandingQuery
from agents.text.query.upgrade import with_current_text

KINDS: tuple[Kind, ...] = ("article", "tweet")
LISTING_ROWS = 512


class DocumentEntry(Struct, kw_only=True, omit_defaults=True, gc=False):
    """What the agent keeps in memory of a retained document."""

    kind: Kind
    story: str
    page: int  # of `MEMBERS`
    time: int
    arrived: float
    version: int  # a fingerprint of its title and text
    subject: int  # a fingerprint of `DocumentRow.subject`
    signatures: list[int] = field(name="marks")  # hashes by which its copies find it: see `copies.py`
    keys: list[int] = field(default_factory=list)  # an article's terms of the highest weight
    bloom_filter: bytes = field(default=b"", name="sieve")  # of an article's pairs of terms
    dated: bool = True
    original: str = ""  # the key of what it is a copy of
    backfill: bool = False
    tweet: TweetIds | None = field(default=None, name="post")
    original_author: str | None = None  # so that a repost is found after its original has expired
    lang: str = ""  # release 0.1.0 stored none: use `Archive.language`


class Listed(Struct, array_like=True, gc=False):
    """The figures by which a list of stories is sorted."""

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
    vector: bytes = b""
    closed: bool = False
    backfill: bool = False
    others: list["StoredProfile"] = field(default_factory=list)  # of the languages that came later


class CorpusEntry(Struct, kw_only=True, omit_defaults=True):
    """A recent document's part in the counts of terms and of repeated sentences."""

    kind: Kind
    lang: str
    terms: list[int]
    sentences: list[int] = field(default_factory=list)
    backfill: bool = False
    tweet: TweetIds | None = field(default=None, name="post")


class Tombstone(Struct, omit_defaults=True):
    asked: float
    text: list[int] = field(default_factory=list)  # fingerprints by which its copies are known
    time: int = 0  # the article's date, since an earlier article cannot be a copy of it


class Waiting(Struct, omit_defaults=True):
    """Corrections and feedback for a document or story that has not arrived yet."""

    corrections: list[Move | Merge | Rename] = field(default_factory=list)
    feedback: list[Feedback] = field(default_factory=list)


class KeptFeedback(Struct):
    feedback: Feedback
    stories: list[str]  # the stories that have already been sent this feedback


def _awaited(key: str) -> list[str]:
    kind, name = key.split("\t", 1)
    return labels.document(DocRef.from_key(name)) if kind == "document" else []


ENTRIES: Table[DocumentEntry] = Table("stories.cards", DocumentEntry, cached=0)
# All stories, spread over `LISTING_ROWS` rows, so that they can be ordered without reading each.
LISTING: Table[dict[str, Listed]] = Table("stories.listing", dict[str, Listed], cached=LISTING_ROWS)
PROFILES: Table[StoredProfile] = Table("stories.profiles", StoredProfile, cached=0)
CORPUS: Table[CorpusEntry] = Table("stories.corpus", CorpusEntry, cached=0)
TOMBSTONES: Table[Tombstone] = Table("stories.tombstones", Tombstone)
DELETED_POSTS: Table[float] = Table("stories.deleted-posts", float)
FEEDBACK: Table[list[KeptFeedback]] = Table("stories.feedback", list[KeptFeedback])  # by document
WAITING: Table[Waiting] = Table("stories.waiting", Waiting, per=_awaited, keep=50_000, backfill_first=False)
WATCHES: Table[StandingQuery] = Table("stories.watches", StandingQuery, migrations=(with_current_text,))
