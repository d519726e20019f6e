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
    boilerplate: list[int] = field(default_factory=list)  # the indexes of such sentences
    translation: bool = False  # its story already had the same text in another language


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
    tweet: TweetIds | None = field(default=None, name="post")
    lang: str = ""  # release 0.1.0 stored none, and the catch-up fills it in


class Outlet(Struct, array_like=True):
    articles: int
    publisher: str  # as its name and address suggest
    translations: int = 0  # of those articles


class Story(Struct, kw_only=True, omit_defaults=True):
    """A story's row. Its counts include the documents that have since expired."""

    id: str
    first: int
    last: int
    dated: bool = False  # if not, none of its documents had a usable date, and its times are arrivals
    name: str | None = None  # a user's title
    subject: str | None = None
    headlines: list[Headline] = field(
        default_factory=list
    )  # a few of each language; the first gives the title
    articles: int = 0  # reprints left out
    reprints: int = 0
    tweets: int = 0  # reposts too
    reposts: int = 0
    sources: dict[str, Outlet] = field(default_factory=dict)  # the sources of its `articles`
    unsourced: int = 0  # articles of unknown source, translations left out; each is a voice
    voices: int = 0
    reviewed: int = 0  # how many articles it had when it was last checked for a split
    split_from: str | None = None  # the story that it was split from, and will not merge back into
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
    def languages(self) -> list[str]:
        return list(dict.fromkeys(headline.lang for headline in self.headlines if headline.lang))

    @property
    def documents(self) -> int:
        return self.articles + self.reprints + self.tweets

    @property
    def kind(self) -> Kind:
        """Whether articles define the story, or it has only tweets."""
        return "article" if self.articles else "tweet"


DOCUMENTS: Table[DocumentRow] = Table("stories.documents", DocumentRow, cached=64)
# The keys of a story's retained documents, a page a row, and the numbers of its first and last page.
MEMBERS: Table[list[str]] = Table("stories.members", list[str], cached=4096)
PAGES: Table[tuple[int, int]] = Table("stories.pages", tuple[int, int], cached=4096)
STORIES: Table[Story] = Table("stories.stories", Story, cached=4096)
ALIASES: Table[str] = Table("stories.aliases", str)  # the story that each merged story went into


def page_key(story: str, page: int) -> str:
    return f"{story}\t{page}"
