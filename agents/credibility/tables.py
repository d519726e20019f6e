"""The tables of credibility. They hold numbers, and none of any document's words."""

from msgspec import Struct, field

from agents.core.tables import Table
from agents.credibility.balance import Balance
from agents.credibility.factors import Factor


class ArticleScores(Struct, kw_only=True, omit_defaults=True):
    """The scores of an article's latest version, without its boilerplate."""

    time: int
    factors: dict[Factor, float | None]
    balance: Balance
    orientations: list[float | None]  # each sentence's SO-PMI, by the counts of that moment
    duplicate: bool = False
    wire_copy: bool = False  # it credits an agency that is not its source


class Moments(Struct, frozen=True, array_like=True):
    count: int = 0
    mean: float = 0.0
    variance: float = 0.0


class RunningStats(Struct):
    """Running statistics of one factor, over all of a source's articles."""

    moments: Moments = Moments()
    buckets: dict[int, int] = field(default_factory=dict)  # see `quantiles.py`


class JointMoments(Struct):
    """Means and covariances of the factors, over the articles that have every factor."""

    count: int = 0
    means: list[float] = field(default_factory=list)  # in the order of `FACTORS`
    covariances: list[float] = field(default_factory=list)  # the upper triangle, row by row


class RecentArticle(Struct, array_like=True, gc=False):
    time: int
    number: int  # among its source's measured articles, in the order of arrival
    values: list[float | None]  # in the order of `FACTORS`


class Source(Struct, kw_only=True):
    first: int
    last: int
    articles: int = 0  # in any language, duplicates left out
    duplicates: int = 0
    wire_copy: int = 0  # of `articles`: those that credit an agency, which are not measured
    measured: int = 0
    min_articles: int = field(default=0, name="enough")  # a copy of `credibility_min_articles`, for queries
    sentences: int = 0
    tagged: int = 0
    opinions: int = 0
    words: int = 0
    classes: dict[str, int] = field(default_factory=dict)  # bias words
    running: dict[Factor, RunningStats] = field(default_factory=dict)
    joint: JointMoments = field(default_factory=JointMoments)
    recent: list[RecentArticle] = field(default_factory=list)  # in event time
    steady_since: tuple[int, int] = (0, 0)  # the time and number of the article at which it last shifted


ARTICLES: Table[ArticleScores] = Table(
    "credibility.articles",
    ArticleScores,
    cached=0,
    per="document",
    keep=lambda config: config.retain_articles,
)
# An article that is forgotten stays in its source's sums, which do not name it.
SOURCES: Table[Source] = Table("credibility.sources", Source, cached=1024, per="source")
# The counts of SO-PMI, by the hash of a phrase or a modifier.
PHRASES: Table[tuple[int, int]] = Table(
    "credibility.phrases",
    tuple[int, int],
    cached=0,
    keep=lambda c: c.credibility_phrases,
    backfill_first=False,
)
