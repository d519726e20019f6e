"""The documents that watches matched, the lists by which a report finds them, and the surge detectors."""

from operator import attrgetter
from typing import Any, Literal

from msgspec import Struct, field

from agents.core import labels
from agents.core.stories import Kind
from agents.core.tables import Table
from agents.coverage.surges import Series

Tone = Literal["positive", "neutral", "negative"]
NEUTRAL_WITHIN = 0.35  # a document whose score is nearer to 0 is neutral
MAX_DAYS = 400_000  # of a partition's watches: ten years for a hundred watches


def tone_of(score: float | None) -> Tone | None:
    if score is None:
        return None
    return "neutral" if abs(score) < NEUTRAL_WITHIN else "positive" if score > 0 else "negative"


class Quote(Struct, array_like=True, gc=False):
    """A sentence for or against a watch's subject."""

    text: str
    span: tuple[int, int]  # the characters that name the subject
    score: float
    holder: str | None = None  # whose attitude it is, if it names anyone


class Match(Struct, array_like=True, gc=False):
    """How one document treats one watch's subject."""

    about: bool  # if not, it mentions the subject in passing
    score: float | None = None  # its tone towards the subject
    quotes: list[Quote] = field(default_factory=list)
    page: int = 0  # of `PAGES`


class Matched(Struct, array_like=True, gc=False):
    """A document that at least one of the partition's watches matched."""

    time: int
    voice: str
    reprint: bool
    title: str
    url: str | None
    watches: dict[str, Match]


class Tally(Struct, array_like=True, gc=False):
    """A number of documents that are alike in all that a report counts."""

    time: int
    kind: Literal["article", "reprint", "tweet"]
    about: bool
    tone: Tone | None
    documents: int = 1


class Day(Struct, omit_defaults=True):
    """One watch's day, in UTC."""

    pages: int = 1
    expired: list[Tally] = field(default_factory=list)  # documents that are no longer kept, by the hour


class Followed(Struct):
    """A watch, and the days between which it has documents."""

    query: str
    first: int | None = None
    last: int | None = None


class Counted(Struct):
    """A watch whose volume is counted."""

    query: str
    archive: bool
    since: int | None  # the stream's latest day when the watch was added


class Trend(Struct):
    """The articles or tweets of a watch or story, and the hostile ones among them."""

    volume: Series
    hostile: Series


def tally_of(kind: Kind, row: Matched, match: Match) -> Tally:
    counted_as = "reprint" if row.reprint and kind == "article" else kind
    return Tally(row.time, counted_as, match.about, tone_of(match.score))


def day_key(watch: str, day: int) -> str:
    return f"{watch}\t{day}"


def page_key(watch: str, day: int, page: int) -> str:
    return f"{watch}\t{day}\t{page}"


def _of_watch(key: str) -> list[str]:
    return [labels.watch(key.partition("\t")[0])]


# Each kind has a limit of its own, so that a burst of tweets evicts no article.
MATCHED: dict[Kind, Table[Matched]] = {
    "article": Table("coverage.articles", Matched, per="document", keep=attrgetter("retain_articles")),
    "tweet": Table("coverage.tweets", Matched, per="document", keep=attrgetter("retain_tweets")),
}
# The keys of a watch's documents of one day, a page a row. It holds only what `MATCHED` does.
PAGES: Table[list[str]] = Table("coverage.pages", list[str], per=_of_watch)
DAYS: Table[Day] = Table("coverage.days", Day, per=_of_watch, keep=MAX_DAYS, backfill_first=False)
FOLLOWED: Table[Followed] = Table("coverage.watches", Followed, per="watch")
WATCH_TRENDS: Table[dict[Kind, Trend]] = Table("coverage.watch-trends", dict[Kind, Trend], per="watch")
STORY_TRENDS: Table[dict[Kind, Trend]] = Table("coverage.story-trends", dict[Kind, Trend], per="story")
OF_COVERAGE: list[Table[Any]] = [*MATCHED.values(), PAGES, DAYS, FOLLOWED, WATCH_TRENDS, STORY_TRENDS]

STREAM: Table[Series] = Table("surges.stream", Series)  # by kind
COUNTED: Table[Counted] = Table("surges.watches", Counted, per="watch")
WATCH_VOLUMES: Table[dict[Kind, Series]] = Table("surges.watch-volumes", dict[Kind, Series], per="watch")
STORY_VOLUMES: Table[dict[Kind, Series]] = Table("surges.story-volumes", dict[Kind, Series], per="story")
OF_SURGES: list[Table[Any]] = [STREAM, COUNTED, WATCH_VOLUMES, STORY_VOLUMES]
