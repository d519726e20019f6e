"""The tables of chains: each story's window of latest articles, its coherence history and its calendar."""

from collections.abc import Iterable

from msgspec import Struct, field

from agents.chains.profiles import Profile
from agents.chains.records import Measures
from agents.core import labels
from agents.core.identity import DocRef
from agents.core.tables import Table


class Member(Struct, frozen=True, array_like=True):
    ref: DocRef
    time: int


class Window(Struct, kw_only=True):
    members: list[Member] = field(default_factory=list)  # the story's latest articles, in event time
    measures: Measures | None = None  # of `members`, once there are two
    origin: list[Member] = field(default_factory=list)  # the articles that drift is measured from
    cooldown: int = field(default=0, name="resting")  # articles that must come before the next alert


class Article(Struct):
    """An article's row, which is kept while it is among a window's members or its origin."""

    headline: str
    url: str | None
    profile: Profile


class Point(Struct, array_like=True):
    """A window's measures just after an article joined it."""

    time: int
    articles: int
    coherence: float
    minedge: float
    dispersion: float
    weakest: tuple[DocRef, DocRef]
    strength: float
    words: list[str]


class DayCounts(Struct, array_like=True):
    """Counts of a story's articles, for one day."""

    published: int = 0
    named: int = 0  # those that mention it in any way but the next
    dated: int = 0  # those of later days that give its date
    carried: float = 0.0  # its importance in the timeline that release 0.1.0 stored


class KeySentence(Struct, array_like=True):
    """A sentence that recalls a day."""

    text: str
    document: DocRef
    score: float


Calendar = dict[int, DayCounts]  # by days since 1970


class ArticleDays(Struct, array_like=True):
    """What an article added to its story's calendar, so that it can be taken out again."""

    story: str
    document: DocRef
    days: Calendar


def key_in(story: str, item: DocRef | int) -> str:
    """The key of a story's row for one article or one day."""
    return f"{story}\t{item.key if isinstance(item, DocRef) else item}"


def _story(key: str) -> list[str]:
    return [labels.story(key)]


def _documents(refs: Iterable[DocRef]) -> list[str]:
    return [label for ref in set(refs) for label in labels.document(ref)]


def _with_carried_importance(calendar: dict[str, list[int]]) -> dict[str, list[float]]:
    """Release 0.1.0 rated days by these counts alone, up to the day of the story's latest article."""
    last = max((int(day) for day, counts in calendar.items() if counts[0]), default=None)
    weights = {
        day: published + 2 * named + 4 * dated
        for day, (published, named, dated) in calendar.items()
        if last is not None and int(day) <= last
    }
    most = max(weights.values(), default=1)
    return {day: [*counts, round(weights.get(day, 0) / most, 4)] for day, counts in calendar.items()}


# When a window is evicted, the agent deletes its story's other rows. That bounds the tables without `keep`.
WINDOWS: Table[Window] = Table(
    "chains.windows",
    Window,
    per="story",
    quotes=lambda _, window: _documents(member.ref for member in (*window.members, *window.origin)),
)
ARTICLES: Table[Article] = Table("chains.articles", Article, cached=1024)  # a row goes with its window
HISTORIES: Table[list[Point]] = Table(
    "chains.histories",
    list[Point],
    per=_story,
    quotes=lambda _, points: _documents(ref for point in points for ref in point.weakest),
)
CALENDARS: Table[Calendar] = Table(
    "chains.calendars", Calendar, per=_story, migrations=(_with_carried_importance,)
)
COUNTED: Table[ArticleDays] = Table(
    "chains.counted",
    ArticleDays,
    per="document",
    belongs_to=lambda _, row: _story(row.story),
    keep=lambda config: config.retain_articles,
)
KEY_SENTENCES: Table[list[KeySentence]] = Table(
    "chains.key_sentences",
    list[KeySentence],
    cached=1024,
    per=lambda key: _story(key.rpartition("\t")[0]),
    quotes=lambda _, sentences: _documents(sentence.document for sentence in sentences),
)
