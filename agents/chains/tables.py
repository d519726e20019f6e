from msgspec import Struct, field

from agents.chains.profiles import Profile
from agents.chains.records import Measures
from agents.core.identity import DocRef
from agents.core.tables import Table


class Member(Struct, frozen=True, array_like=True):
    ref: DocRef
    time: int


class Window(Struct, kw_only=True):
    members: list[Member] = field(default_factory=list)  # the story's latest articles, in event time
    measures: Measures | None = None  # of `members`, once there are two
    origin: list[Member] = field(default_factory=list)  # the articles that drift is measured from
    resting: int = 0  # articles to come before the story may raise another alert


class Article(Struct):
    """Kept while it is in a window or an origin."""

    headline: str
    url: str | None
    profile: Profile


class Point(Struct, array_like=True):
    """A window as it stood when an article had joined it."""

    time: int
    articles: int
    coherence: float
    minedge: float
    dispersion: float
    weakest: tuple[DocRef, DocRef]
    strength: float
    words: list[str]


class Tally(Struct, array_like=True):
    """Counts of a story's articles, for one day."""

    published: int = 0
    named: int = 0  # those that mention it as a weekday, or as "today" and the like
    dated: int = 0  # those that give its date


class KeySentence(Struct, array_like=True):
    text: str
    document: DocRef
    score: float


Calendar = dict[int, Tally]  # by days since 1970


class Counted(Struct, array_like=True):
    """What an article added to its story's calendar, so that it can be taken out again."""

    story: str
    document: DocRef
    days: Calendar


WINDOWS: Table[Window] = Table("chains.windows", Window)
HISTORIES: Table[list[Point]] = Table("chains.histories", list[Point])
CALENDARS: Table[Calendar] = Table("chains.calendars", Calendar)
COUNTED: Table[Counted] = Table("chains.counted", Counted)  # by document
# These two are keyed by `key_in`: the first by day, the second by document.
KEY_SENTENCES: Table[list[KeySentence]] = Table("chains.key_sentences", list[KeySentence], cached=1024)
ARTICLES: Table[Article] = Table("chains.articles", Article, cached=1024)


def key_in(story: str, item: DocRef | int) -> str:
    return f"{story}\t{item.key if isinstance(item, DocRef) else item}"
