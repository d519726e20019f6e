"""The retained documents and stories. The stories agent writes these tables, and any query may read them."""

from typing import Literal

from msgspec import Struct, field

from agents.core.documents import Document
from agents.core.identity import DocRef, TweetIds
from agents.core.tables import Table

Kind = Literal["article", "tweet"]


class DocumentRow(Struct, kw_only=True):
    """A retained document, with the story that it is in."""

    document: Document  # its latest version, with the features of every analysis
    story: str
    subject: str | None
    duplicate_of: DocRef | None
    boilerplate: list[int] = field(default_factory=list)  # indexes of sentences that are page furniture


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
    post: TweetIds | None = None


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


DOCUMENTS: Table[DocumentRow] = Table("stories.documents", DocumentRow)
# The keys of a story's retained documents, a page a row, and the numbers of its first and last page.
MEMBERS: Table[list[str]] = Table("stories.members", list[str], cached=4096)
PAGES: Table[tuple[int, int]] = Table("stories.pages", tuple[int, int], cached=4096)
STORIES: Table[Story] = Table("stories.stories", Story, cached=4096)
ALIASES: Table[str] = Table("stories.aliases", str)  # the story that each merged story went into


def page_key(story: str, page: int) -> str:
    return f"{story}\t{page}"
