"""The tables of credibility. They hold numbers, and none of any document's words."""

from msgspec import Struct, field

from agents.core.tables import Table
from agents.credibility.balance import Balance
from agents.credibility.factors import Factor


class Scored(Struct, kw_only=True, omit_defaults=True):
    """The latest version of an article, less its boilerplate."""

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


class Running(Struct):
    """All the values of one factor."""

    moments: Moments = Moments()
    buckets: dict[int, int] = field(default_factory=dict)  # see `quantiles.py`


class Joint(Struct):
    """The articles that have every factor, for correlations."""

    count: int = 0
    means: list[float] = field(default_factory=list)  # in the order of `FACTORS`
    covariances: list[float] = field(default_factory=list)  # the upper triangle, row by row


class Recent(Struct, array_like=True, gc=False):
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
    enough: int = 0  # the setting of how many measured articles make it certain, for the read side
    sentences: int = 0
    tagged: int = 0
    opinions: int = 0
    words: int = 0
    classes: dict[str, int] = field(default_factory=dict)  # bias words
    running: dict[Factor, Running] = field(default_factory=dict)
    joint: Joint = field(default_factory=Joint)
    recent: list[Recent] = field(default_factory=list)  # in event time
    steady_since: tuple[int, int] = (0, 0)  # the time and number of the article at which it last shifted


ARTICLES: Table[Scored] = Table(
    "credibility.articles", Scored, cached=0, per="document", keep=lambda config: config.retain_articles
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
