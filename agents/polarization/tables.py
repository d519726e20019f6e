"""The graph's tables and their rows. A key of two parts is made by `joined`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from msgspec import Struct, field

from agents.core import labels
from agents.core.identity import DAY, DocRef, TweetIds
from agents.core.tables import Table
from agents.polarization.entity import Entity
from agents.polarization.pair import Pair, Relation, from_tally
from agents.polarization.records import PolarizationFeatures
from agents.polarization.tally import Example, Tally
from agents.text.gazetteer import gazetteer
from agents.text.names import surname_of
from agents.text.variants import signature

SEPARATOR = "\x1f"
NAMED_AS_DIVISIVE = 0.2  # the polarization from which a topic is worth naming beside its dipole
MAX_TOPICS = 4_000
PROMINENT_FROM = 100  # mentions
Sides = tuple[list[str], list[str]]  # entity ids
TopicKind = Literal["polarization", "consensus", "balance"]


def joined(first: str, second: str) -> str:
    return f"{first}{SEPARATOR}{second}"


def parts(key: str) -> tuple[str, str]:
    first, _, second = key.partition(SEPARATOR)
    return first, second


def pair_key(a: str, b: str) -> str:
    return joined(a, b) if a < b else joined(b, a)


def owner(entity_or_topic: str) -> str:
    """The label of the rows that are deleted with an entity or a topic."""
    return f"node {entity_or_topic}"


class Clock(Struct):
    """The graph's own time, and what has happened since its last refresh."""

    half_life: float = 1.0  # in seconds; here so that readers decay as the agent does
    now: int = 0
    recent: list[int] = field(default_factory=list)  # the times of which `now` is the median
    latest: int = 0  # the time of the last record that could raise an alert
    live: bool = False  # whether anything but backfill has arrived
    records: int = 0
    refreshed: int = 0  # `records` at the last refresh
    refreshed_at: int = 0  # `now` at the last refresh
    changed: bool = False  # whether an edge or a stance has changed since then
    may_alert: bool = field(default=False, name="heard")  # whether live news has arrived since then

    @property
    def newest(self) -> int:
        """The time under which history is recorded. `now` lags, and would put news on the day before."""
        return min(max([self.now, *self.recent[-1:]]), self.now + round(self.half_life))


class Rules(Struct):
    """Users' corrections, by entity id."""

    hidden: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)  # pair keys
    asked: "Rules | None" = None  # the same, by the ids from before any merge by a user

    def as_asked(self) -> "Rules":
        return self.asked or Rules(self.hidden, self.rejected)

    def renamed(self, entity: str, into: str) -> "Rules":
        def new(*ids: str) -> list[str]:
            return [into if part == entity else part for part in ids]

        rejected = {pair_key(*new(*parts(key))) for key in self.rejected}
        return Rules(sorted(set(new(*self.hidden))), sorted(rejected))


class LedgerEntry(Struct, kw_only=True, omit_defaults=True):
    """What one document added, kept so that it can be taken back."""

    time: int
    voice: str
    url: str | None = None
    live: bool = True
    story: str | None = None
    watches: list[str] = field(default_factory=list)  # those for whose alerts it is prominent enough
    counted: PolarizationFeatures | None = None  # of its first version; None for a duplicate
    withheld: PolarizationFeatures | None = None  # the findings that a user rejected
    texts: dict[int, str] = field(default_factory=dict)  # examples that undoing a correction would show again
    counted_ids: list[str] = field(default_factory=list)  # one for each of `counted.entities`
    topics: list[str] = field(default_factory=list)  # one for each of `counted.stances`; "" if it had none
    ids: list[str] | None = None  # for the entities of its latest version, if that is not the one counted
    by_kind: bool = False  # whether its observations were counted by kind, which format 1 did not do

    def stance_keys(self, document: str) -> list[str]:
        """For each stance that was counted: its topic, time, holder and document."""
        stances = zip(self.topics, self.counted.stances if self.counted else (), strict=True)
        return [
            SEPARATOR.join((topic, str(self.time), self.counted_ids[stance.holder], document))
            for topic, stance in stances
        ]


class Topic(Struct):
    phrases: dict[str, int]  # the commonest, with their counts
    observations: int = 0

    @property
    def label(self) -> str:
        return max(self.phrases, key=self.phrases.__getitem__, default="")


class Fellowship(Struct):
    members: list[str]  # the best connected first
    namesakes: list[str]  # the members after whom it is named


class TopicScore(Struct):
    """How two sides stand on one topic."""

    topic: str
    kind: TopicKind
    polarization: float  # μ times the confidence, or 0 unless the sides' means differ in sign
    mu: float
    confidence: float
    stances: tuple[float, float]
    weights: tuple[float, float]


class Dipole(Struct):
    a: str
    b: str
    negative_share: float
    balance: float
    frustration: int
    exact: bool  # if not, `frustration` is an upper bound and `balance` a lower one
    edges: int
    across: int  # the edges between the sides
    strength: float  # the evidence on the negative ones
    topics: list[TopicScore] = field(default_factory=list)

    @property
    def id(self) -> str:
        return f"{self.a}-{self.b}"


class Day(Struct):
    """The graph at the last refresh of one day."""

    records: int  # the clock's
    dipoles: list[Dipole]  # the strongest, in that order


class Membership(Struct, array_like=True):
    """An entity's place from this time on."""

    time: int
    fellowship: str | None
    namesake: int | None  # its place in the fellowship's name


class EdgePoint(Struct, array_like=True):
    """An edge as it stood after an observation."""

    time: int
    relation: Relation
    attitude: float
    evidence: float  # 0 if the pair had ceased to be an edge
    observations: int
    voices: int

    @classmethod
    def of(cls, pair: Pair, half_life: float) -> "EdgePoint":
        relation, attitude, tally = pair.standing(half_life)
        summary = tally.summary()
        evidence = round(summary.positive + summary.negative, 4)
        return cls(pair.time, relation, attitude, evidence, tally.observations, len(tally.voices))


class Recent(Struct):
    """A pair's attitudes of the last weeks. A day is counted from the epoch."""

    days: dict[int, tuple[int, int]] = field(default_factory=dict)  # sentences for and against
    examples: list[Example] = field(default_factory=list)

    def count(self, day: int, scores: list[float], sign: int) -> None:
        backing, before = sum(score > 0 for score in scores), self.days.pop(day, (0, 0))
        after = max(0, before[0] + sign * backing), max(0, before[1] + sign * (len(scores) - backing))
        if any(after):
            self.days[day] = after

    def between(self, first: int, last: int) -> tuple[int, int]:
        counts = [counts for day, counts in self.days.items() if first <= day <= last]
        return sum(backing for backing, _ in counts), sum(opposing for _, opposing in counts)

    def since(self, day: int) -> list[Example]:
        return [example for example in self.examples if example.time >= day * DAY]


class AnnouncedDipole(Struct):
    """A dipole that an alert has announced. Its leaders identify it, so it outlasts a new clustering."""

    sides: Sides
    missed: int = 0  # the refreshes in a row that did not find it
    seen: int = 0  # the clock's `records` when it was last found
    levels: dict[str, float] = field(default_factory=dict)  # each topic's polarization at its last alert
    strength: float | None = None  # when it was last found


def _both_parts(key: str) -> Iterable[str]:
    return map(owner, parts(key))


def grouped_by(entity: Entity) -> tuple[object, ...]:
    """All that `_groups` reads of an entity."""
    return entity.given, entity.type, next(iter(entity.forms), ""), *entity.short


def _groups(entity_id: str, entity: Entity) -> list[str]:
    """The labels by which the linker finds an entity's namesakes."""
    if entity.given:
        return []
    labels = [f"short {key}" for key in entity.short]
    if entity.type == "place" and next(iter(entity.forms), "") in gazetteer().countries:
        return [*labels, "country"]
    if entity.type == "person" and (surname := surname_of(entity_id)):
        labels.append(surname)
    return [*labels, f"like {like}"] if (like := signature(entity_id, entity.type)) else labels


# Most tables are written many times for each document, so they do not rank a backfill's rows lower.
_table = partial(Table[Any], backfill_first=False)

ONLY = "only"  # the key in the tables that have one row
CLOCK: Table[Clock] = _table("polarization.clock", Clock, keep=1)
RULES: Table[Rules] = _table("polarization.rules", Rules, keep=1)
ENTITIES: Table[Entity] = _table("polarization.entities", Entity, 50_000, keep=100_000, groups=_groups)
# The entities that have reached `PROMINENT_FROM`, so that listing the first few need not read them all.
PROMINENT: Table[bool] = _table("polarization.prominent", bool, 0, per=lambda entity: [owner(entity)])
# Each leads from a key to an entity's id. Users' corrections make the first, and the linker the second.
ALIASES: Table[str] = _table(
    "polarization.aliases", str, 50_000, keep=100_000, belongs_to=lambda _, entity: [owner(entity)]
)
LEARNED_ALIASES: Table[str] = replace(ALIASES, name="polarization.learned-aliases")
# The entities that users merged into others, without their counts, so that a merge can be undone.
MERGED: Table[Entity] = _table("polarization.merged", Entity, keep=100_000)
# For each document, the pair keys and sentences that users rejected. A document may come after its row.
REJECTED_EVIDENCE: Table[list[tuple[str, int]]] = _table(
    "polarization.rejected-evidence", list[tuple[str, int]], per="document"
)
# The ledger has a row for each key of the next two tables, which apply the two retention limits. Its row
# leads to the tallies that quote the document, so those need no index of `quotes`.
LEDGER: Table[LedgerEntry] = _table("polarization.ledger", LedgerEntry)
# The ledger's `stance_keys`, by which the quotes of a past day are found.
STANCE_INDEX: Table[bool] = _table("polarization.stance-index", bool, 0)
KEPT_ARTICLES = Table[bool](
    "polarization.kept-articles", bool, cached=0, per="document", keep=lambda config: config.retain_articles
)
KEPT_TWEETS = Table[TweetIds](
    "polarization.kept-tweets",
    TweetIds,
    cached=0,
    migrations=(lambda row: [] if row is True else row,),  # True stood for a tweet with no known ids
    belongs_to=lambda key, tweet: labels.document(DocRef.from_key(key), tweet),
    keep=lambda config: config.retain_tweets,
)
EDGES: Table[Pair] = _table(
    "polarization.edges", Pair, 20_000, keep=100_000, per=_both_parts, migrations=(from_tally,)
)
# The pairs of entities that have too little evidence to be edges yet.
PAIRS: Table[Pair] = _table(
    "polarization.pairs", Pair, 20_000, keep=200_000, per=_both_parts, migrations=(from_tally,)
)
# Keyed by topic and entity.
STANCES: Table[Tally] = _table("polarization.stances", Tally, 10_000, keep=100_000, per=_both_parts)
TOPICS: Table[Topic] = _table("polarization.topics", Topic, 5_000, keep=MAX_TOPICS)
VECTORS: Table[bytes] = _table("polarization.vectors", bytes)  # each topic's, one signed byte a dimension
PHRASES: Table[str] = _table("polarization.phrases", str, 20_000, keep=100_000)  # a topic, by a phrase's hash
# Each refresh replaces the rows of these two.
FELLOWSHIPS: Table[Fellowship] = _table("polarization.fellowships", Fellowship, 5_000)
DIPOLES: Table[Dipole] = _table("polarization.dipoles", Dipole, 5_000)
ANNOUNCED: Table[AnnouncedDipole] = _table("polarization.conflicts", AnnouncedDipole, 1_000, keep=1_000)
# Keyed by topic and dipole. A point is a time, μ and the polarization, and there is at most one a day.
Points = list[tuple[int, float, float]]
HISTORY: Table[Points] = _table("polarization.history", Points, keep=5_000)
EDGE_HISTORY: Table[list[EdgePoint]] = _table(
    "polarization.edge-history", list[EdgePoint], 5_000, keep=100_000, per=_both_parts
)
MEMBERSHIPS: Table[list[Membership]] = _table(
    "polarization.memberships", list[Membership], 5_000, keep=100_000, per=lambda entity: [owner(entity)]
)
DAYS: Table[Day] = _table("polarization.days", Day, 60, keep=1_100)  # keyed by date
RECENT: Table[Recent] = _table("polarization.recent", Recent, 5_000, keep=50_000, per=_both_parts)
# When each kind of change was last told of a pair, an entity or a topic.
TOLD: Table[dict[str, int]] = _table("polarization.told", dict[str, int], 1_000, keep=10_000, per=_both_parts)
ALL = [table for table in list(globals().values()) if isinstance(table, Table)]  # those above
