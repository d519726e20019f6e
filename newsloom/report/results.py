"""A coverage report, as programs read it."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from agents.core.identity import DocRef
from agents.coverage.tables import Tone

Counted = Literal["article", "reprint", "tweet"]
Prominence = Literal["about", "passing"]


class Figures(Struct, kw_only=True):
    documents: int = 0  # the next three together, and so too the two after those
    articles: int = 0  # reprints left out
    reprints: int = 0
    tweets: int = 0  # reposts too
    about: int = 0  # documents about the subject
    passing: int = 0  # documents that only mention it
    positive: int = 0  # by tone towards the subject; a document that could not be judged is in none of these
    neutral: int = 0
    negative: int = 0
    tone: float | None = None  # positive less negative, as a share of those judged: from -1 to 1


class Totals(Figures, kw_only=True):
    share_of_voice: float | None  # its share of the documents of all the report's watches


class DayFigures(Figures, kw_only=True):
    date: str


class SourceFigures(Figures, kw_only=True):
    source: str


class GroupFigures(Figures, kw_only=True):
    group: str | None  # None for the sources that have no value in the column
    sources: int


class Breakdown(Struct):
    column: str
    groups: list[GroupFigures]  # the largest first


class TopDevelopment(Struct):
    id: str
    story: str
    title: str
    text: str
    document: DocRef
    url: str | None
    at: str
    date: str  # in the report's time zone
    importance: float
    voices: int


class Quotation(Struct):
    """A sentence for or against the subject."""

    text: str
    marks: list[tuple[int, int]]  # where it names the subject
    score: float  # from -1 to 1
    document: DocRef
    url: str | None
    date: str


class Holder(Struct):
    """Someone who backed or attacked the subject."""

    name: str
    documents: int
    quote: Quotation  # the clearest


class Side(Struct):
    holders: list[Holder]
    quotes: list[Quotation]  # other clear sentences, each from another document


class Mention(Struct):
    """A document that a watch matched."""

    watch: str
    source: str
    id: str
    kind: Counted
    published_at: str
    date: str  # in the report's time zone
    title: str
    url: str | None
    prominence: Prominence
    tone: Tone | None
    score: float | None  # of the tone, from -1 to 1
    backers: list[str]
    critics: list[str]
    groups: dict[str, str]  # its source's, by column


class WatchCoverage(Struct, kw_only=True):
    watch: str
    query: str
    current: Totals
    previous: Totals
    comparable: bool  # the watch was counting throughout the period before
    notes: list[str]  # what the figures leave out
    expired: int  # documents that are no longer kept, and so count only in `current` and `days`
    source_count: int
    voices: int  # independent publishers of its articles
    reach: int | None  # the sum of the `reach` column over its documents
    days: list[DayFigures]
    developments: list[TopDevelopment]
    sources: list[SourceFigures]  # the busiest
    breakdowns: list[Breakdown]
    backing: Side
    criticism: Side
    mentions: list[Mention] | UnsetType = UNSET  # the latest first


class CoverageReport(Struct, kw_only=True):
    title: str
    period: str  # in words
    previous_period: str
    since: str
    until: str
    previous_since: str
    timezone: str
    watches: list[WatchCoverage]
