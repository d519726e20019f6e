"""The graph's state. Keys of two parts are joined by `joined`."""

from typing import Literal

from msgspec import Struct, field

from agents.core.identity import TweetIds
from agents.core.tables import Table
from agents.polarization.names import key_of
from agents.polarization.records import PolarizationFeatures
from agents.polarization.tally import Tally

SEPARATOR = "\x1f"
NAMED_AS_DIVISIVE = 0.2  # the polarization from which a topic is worth naming beside its dipole
TopicKind = Literal["polarization", "consensus", "balance"]


def joined(first: str, second: str) -> str:
    return f"{first}{SEPARATOR}{second}"


def parts(key: str) -> tuple[str, str]:
    first, _, second = key.partition(SEPARATOR)
    return first, second


def pair_key(a: str, b: str) -> str:
    return joined(a, b) if a < b else joined(b, a)


class Clock(Struct):
    """The graph's own time, and what has happened since its last refresh."""

    half_life: float = 1.0  # in seconds; here so that readers decay as the agent does
    now: int = 0
    recent: list[int] = field(default_factory=list)  # the times of which `now` is the median
    latest: int = 0  # the time of the last record that could raise an alert
    live: bool = False  # whether anything but backfill has arrived
    records: int = 0
    refreshed: int = 0  # `records` at the last refresh
    refreshed_at: int = 0  # `now` likewise
    changed: bool = False  # an edge or a stance has, since then
    heard: bool = False  # a record that may raise an alert has arrived since then


class Rules(Struct):
    """Users' corrections, by entity id."""

    hidden: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)  # pair keys


class Entity(Struct, omit_defaults=True):
    type: str
    time: int
    mentions: int = 0
    forms: dict[str, int] = field(default_factory=dict)  # how often each spelling of its name was met
    initials: str = ""
    given: bool = False  # its id is the user's own
    relative: bool = False  # met only as kin of a namesake, so a bare surname is never this one
    typed: str = ""  # the name by which a correction called it

    @property
    def name(self) -> str:
        """The commonest of its names in full, unless a correction chose among them."""
        full = [form for form in self.forms if (" " in form if self.type == "person" else not form.isupper())]
        chosen = [form for form in full if self.typed and key_of(form) == key_of(self.typed)]
        return max(chosen or full or self.forms, key=self.forms.__getitem__, default=self.typed)


class Entry(Struct, kw_only=True, omit_defaults=True):
    """What one document added, kept so that it can be taken back."""

    time: int
    voice: str
    url: str | None = None
    live: bool = True
    counted: PolarizationFeatures | None = None  # its first version; None for a duplicate
    counted_ids: list[str] = field(default_factory=list)  # one for each of `counted.entities`
    topics: list[str] = field(default_factory=list)  # one for each of `counted.stances`; "" if it had none
    ids: list[str] | None = None  # for the entities of its latest version, if that is not the one counted


class Topic(Struct):
    phrases: dict[str, int]  # the commonest, with their counts
    observations: int = 0

    @property
    def label(self) -> str:
        return max(self.phrases, key=self.phrases.__getitem__, default="")


class Fellowship(Struct):
    members: list[str]  # the best connected first
    namesakes: list[str]  # the members after whom it is named


class Divide(Struct):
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
    topics: list[Divide] = field(default_factory=list)


class Conflict(Struct):
    """A dipole that users have been told of. It is known by its leaders, so it outlasts a reshuffle."""

    sides: tuple[list[str], list[str]]
    missed: int = 0  # refreshes in a row
    seen: int = 0  # the clock's `records` when it last stood
    levels: dict[str, float] = field(default_factory=dict)  # of its polarized topics, as last told


CLOCK: Table[Clock] = Table("polarization.clock", Clock)
RULES: Table[Rules] = Table("polarization.rules", Rules)
ENTITIES: Table[Entity] = Table("polarization.entities", Entity, cached=50_000)
ALIASES: Table[str] = Table("polarization.aliases", str, cached=50_000)
LEDGER: Table[Entry] = Table("polarization.ledger", Entry)
# The ledger's keys, since each kind has a retention of its own. True stands for no details.
KEPT_ARTICLES: Table[TweetIds | bool] = Table("polarization.kept-articles", bool, cached=0)
KEPT_TWEETS: Table[TweetIds | bool] = Table("polarization.kept-tweets", TweetIds | bool, cached=0)
EDGES: Table[Tally] = Table("polarization.edges", Tally, cached=20_000)
PAIRS: Table[Tally] = Table("polarization.pairs", Tally, cached=20_000)  # seen too seldom to be edges yet
STANCES: Table[Tally] = Table("polarization.stances", Tally, cached=10_000)  # by topic and entity
TOPICS: Table[Topic] = Table("polarization.topics", Topic, cached=5_000)
VECTORS: Table[bytes] = Table("polarization.vectors", bytes)  # each topic's, a signed byte a dimension
PHRASES: Table[str] = Table("polarization.phrases", str, cached=20_000)  # a phrase's hash: its topic
FELLOWSHIPS: Table[Fellowship] = Table("polarization.fellowships", Fellowship, cached=5_000)
DIPOLES: Table[Dipole] = Table("polarization.dipoles", Dipole, cached=5_000)
CONFLICTS: Table[Conflict] = Table("polarization.conflicts", Conflict, cached=1_000)
# By topic and dipole: the time, μ and polarization, at most once a day.
HISTORY: Table[list[tuple[int, float, float]]] = Table("polarization.history", list[tuple[int, float, float]])
ONLY = "only"  # the key in the tables of one row
