"""The stored developments, their articles, and the lists by which queries find them."""

from operator import attrgetter
from typing import Literal

from msgspec import Struct, field

from agents.core import labels
from agents.core.identity import DAY, DocRef
from agents.core.languages import language_for_reader
from agents.core.settings import CommonConfig
from agents.core.tables import Table
from agents.developments.records import MIN_FOUNDER, MIN_REPORT, MIN_TEXT_FOUNDER, Profile
from agents.text.hashes import fingerprint

MAX_COMPARED = 10_000  # the latest articles whose profiles are kept
Role = Literal["report", "comment"]


class Article(Struct, kw_only=True, omit_defaults=True):
    """What a development keeps of one of its articles."""

    document: DocRef
    time: int
    story: str
    voice: str
    lang: str = "en"
    title: str | None = None  # its headline, if that says what happened
    lead: str
    url: str | None = None
    report: float  # this and the next six are as in `ArticleFeatures`
    text_report: float
    major: float = 0
    day: int | None = None
    tolls: dict[str, float] = field(default_factory=dict)
    verbs: list[str] = field(default_factory=list)
    denied: str | None = None
    watches: list[str] = field(default_factory=list)
    late_watches: list[str] = field(default_factory=list)  # those of them that found it in the archive
    duplicate: bool = False
    translation: bool = False
    pinned: bool = False  # a user chose its story
    quiet: bool = False  # it came in a backfill or by a correction, so its news needs no alert
    dismissed: bool = False  # a user said that its lead is not novel, or not relevant

    @property
    def can_found(self) -> bool:
        sure = self.report >= MIN_FOUNDER or self.text_report >= MIN_TEXT_FOUNDER
        return sure and not (self.dismissed or self.duplicate)

    @property
    def is_report(self) -> bool:
        """Whether it counts as a report of the development that it has joined."""
        return (self.report + self.text_report) / 2 >= MIN_REPORT and not self.dismissed


class Placement(Struct):
    """An article, and the development that it reports or comments on, if any."""

    article: Article
    development: str | None = None

    @property
    def role(self) -> Role:
        return "report" if self.development and self.article.is_report else "comment"


class DevelopmentRow(Struct, kw_only=True, omit_defaults=True):
    id: str
    articles: list[Article]  # the first report, and then the others in the order added
    importance: float = 0
    follow_ups: float = 0  # the sum of `importance.follow_up` over articles that are not its own
    accounts: bytes = b""  # a sketch of who has tweeted about it: see `importance.with_account`
    split_off: bool = False  # a user's move began it, so its id gives way if it is merged again
    retellings: list[int] = field(default_factory=list)  # between it and the development nearest to it

    @property
    def first(self) -> Article:
        return self.articles[0]

    @property
    def day(self) -> int:
        """The day on which it happened, if its first report says so, or else the day of that report."""
        return self.first.time // DAY if self.first.day is None else self.first.day

    @property
    def entry(self) -> "DayEntry":
        return DayEntry(self.id, self.importance, self.first.lead, self.first.document)

    @property
    def reports(self) -> list[Article]:
        return [article for article in self.articles if article.is_report]

    @property
    def stories(self) -> list[str]:
        return list(dict.fromkeys(report.story for report in self.reports))

    @property
    def languages(self) -> list[str]:
        return list(dict.fromkeys(report.lang for report in self.reports))

    def told_by(self, config: CommonConfig) -> Article:
        """The first report in the language that the reader prefers."""
        lang = language_for_reader(self.languages, config)
        return min((r for r in self.reports if r.lang == lang), key=lambda r: (r is not self.first, r.time))

    @property
    def watches(self) -> list[str]:
        return sorted({watch for report in self.reports for watch in report.watches})

    @property
    def voices(self) -> int:
        """The independent publishers of its reports."""
        return count_voices(self.reports)


class Listed(Struct, array_like=True, gc=False):
    """What a query needs in order to choose and rank a development without reading it."""

    time: int
    importance: float
    watches: list[str]
    day: int


class DayEntry(Struct, array_like=True):
    """What a story's timeline shows of a development."""

    id: str
    importance: float
    text: str
    document: DocRef


class ComparedArticle(Struct):
    development: str | None
    profile: Profile


def count_voices(articles: list[Article]) -> int:
    return len({article.voice for article in articles if not (article.duplicate or article.translation)}) or 1


def retelling(lead: str, other_lead: str) -> int:
    """Marks that the report with `other_lead` says what the report with `lead` does.

    It is made from their words, so it stops applying once either is edited or forgotten.
    """
    return fingerprint(f"{lead}\n{other_lead}")


def listing_key(row: DevelopmentRow) -> str:
    """A day's developments are spread over 16 rows, so that a busy day's row is not too large to rewrite."""
    return f"{row.first.time // DAY}\t{row.id[0]}"


def _quoted(_: str, row: DevelopmentRow) -> list[str]:
    return [label for article in row.articles for label in labels.document(article.document)]


def pinned_label(id: str) -> str:
    """Marks a development that has a pinned article, so that matching need not read it to find out."""
    return f"pinned {id}"


def _groups(id: str, row: DevelopmentRow) -> list[str]:
    watches = {watch for article in row.articles for watch in article.watches}
    pinned = [pinned_label(id)] if any(article.pinned for article in row.articles) else []
    return [*(labels.story(article.story) for article in row.articles), *map(labels.watch, watches), *pinned]


# There are fewer developments than articles, so they outlive their articles.
DEVELOPMENTS: Table[DevelopmentRow] = Table(
    "developments.developments",
    DevelopmentRow,
    quotes=_quoted,
    groups=_groups,
    keep=attrgetter("retain_articles"),
)
ARTICLES: Table[Placement] = Table(
    "developments.articles", Placement, per="document", keep=attrgetter("retain_articles")
)
PROFILES: Table[ComparedArticle] = Table(
    "developments.profiles",
    ComparedArticle,
    cached=MAX_COMPARED,  # the indexes hold them anyway, and each is needed when it is evicted
    per="document",
    keep=lambda config: min(config.retain_articles, MAX_COMPARED),
)
# These two hold only what `DEVELOPMENTS` does, which bounds them.
BY_DAY: Table[dict[str, Listed]] = Table("developments.by-day", dict[str, Listed])
BY_STORY: Table[dict[str, Listed]] = Table("developments.by-story", dict[str, Listed])
# Each day's most important development among those that were evicted, which keeps a story's timeline whole.
PAST_DAYS: Table[dict[int, DayEntry]] = Table(
    "developments.past-days",
    dict[int, DayEntry],
    per="story",
    quotes=lambda _, days: [label for entry in days.values() for label in labels.document(entry.document)],
)
QUERIES: Table[str] = Table("developments.queries", str, per="watch")  # to notice that a watch has changed
ALL = (DEVELOPMENTS, ARTICLES, PROFILES, BY_DAY, BY_STORY, PAST_DAYS, QUERIES)
