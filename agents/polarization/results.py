"""What the queries of the signed graph return."""

from typing import Literal

from msgspec import Struct

from agents.core.identity import DocRef
from agents.polarization import pair


class Attitude(Struct):
    holder: str  # this and the next are entity ids
    target: str
    score: float
    path_score: float | None
    sentence: int | None  # None for the headline


class Quote(Struct):
    text: str
    document: DocRef
    sentence: int  # its index in the document; -1 for the headline
    url: str | None
    at: str
    score: float
    holder: str | None  # a name; None if the two were only named together


class Named(Struct):
    id: str
    name: str


class Entity(Named):
    type: str | None
    mentions: int


class GraphNode(Entity):
    fellowship: str | None


class Relation(Struct):
    relation: pair.Relation
    weight: float
    attitude: float  # the mean; 0 for two that are only listed together
    evidence: float  # decays with time
    observations: int
    voices: int


class Edge(Relation):
    a: str
    b: str


class StoryEdge(Edge):
    names: list[str]
    examples: list[Quote]


class Neighbour(Relation):
    id: str
    name: str
    example: Quote | None  # the sentence that shows the relation most clearly


class Fellowship(Named):
    members: list[str]  # entity ids, the best connected first
    names: list[str]


class TopicStances(Struct):
    """How two sides stand on a topic. Each pair of values is for side `a`, then side `b`."""

    id: str
    label: str
    kind: str
    polarization: float
    mu: float
    confidence: float
    stances: tuple[float, float]
    weights: tuple[float, float]


class DipoleTopic(TopicStances):
    quotes: list[list[Quote]]  # only a dipole's first ten topics have any


class SourceTopic(TopicStances):
    difference: float  # half the gap between the two groups' mean stances, times the confidence


class StoryDipole(Struct):
    a: str  # this and the next are fellowship ids
    b: str
    names: list[str]
    negative_share: float
    balance: float
    exact: bool  # if not, `balance` is a lower bound


class Dipole(StoryDipole):
    id: str
    frustration: int
    edges: int
    across: int  # the edges between the two sides
    strength: float
    topics: list[DipoleTopic]


class Subgraph(Struct):
    as_of: str | None  # the graph's own time
    entities: list[GraphNode]
    edges: list[Edge]
    fellowships: list[Fellowship]


class Graph(Subgraph):
    dipoles: list[Dipole]


class GraphCore(Subgraph):
    around: str | None
    connected: int  # all the entities that could have been drawn
    first_day: str | None  # this and the next bound the days on which it can be seen as it stood
    last_day: str | None


class GraphOverview(Struct):
    as_of: str | None
    entities: int
    edges: int
    fellowships: list[Fellowship]
    dipoles: list[Dipole]


class StoryCamps(Struct):
    fellowships: list[Fellowship]
    dipoles: list[StoryDipole]
    edges: list[StoryEdge]


class Stance(Struct):
    label: str
    stance: float | None
    observations: int


class Week(Struct):
    """The sentences of one week that held an attitude between two entities."""

    week: str  # the date of its Monday
    positive: int
    negative: int


class EntityDetails(Entity):
    spellings: list[str]
    fellowship: Named | None
    allies: list[Neighbour]
    opponents: list[Neighbour]
    mixed: list[Neighbour]
    memberships: list[Neighbour]  # its party or employer, or else its members and staff
    listed: list[Neighbour]
    stances: list[Stance]
    history: list[Week]  # summed over all its edges


class Direction(Struct):
    """One entity's attitude to the other."""

    holder: str  # this and the next are names
    target: str
    attitude: float | None
    observations: int
    voices: int
    examples: list[Quote]


class EdgeDetails(Struct):
    a: str
    b: str
    names: list[str]
    status: Literal["edge", "too little evidence", "rejected", "never observed"]
    relation: pair.Relation | None  # only an edge has this and the next
    weight: float | None
    attitude: float | None
    observations: int
    voices: int
    examples: list[Quote]  # those that show the relation, the clearest first
    directions: list[Direction]  # from `a` to `b`, and back
    history: list[Week]


class PolarizationPoint(Struct):
    at: str
    mu: float
    polarization: float


class DipoleHistory(Struct):
    id: str
    names: list[str | None]  # None for a side that no longer exists
    history: list[PolarizationPoint]


class Topic(Struct):
    id: str
    label: str
    phrases: list[str]
    observations: int
    dipoles: list[DipoleHistory]


class DipoleDay(Struct):
    day: str
    strength: float
    negative_share: float
    balance: float
    across: int
    topics: list[str]  # the labels of those that divided it


class DipoleDays(Struct):
    id: str
    names: list[str | None]  # as on its last day; None for a side whose members have all left the graph
    days: list[DipoleDay]


class EdgeChange(Struct):
    a: str
    b: str
    names: list[str]
    before: Edge | None
    after: Edge | None


class CampMove(Named):
    """An entity that is in another fellowship on the later day."""

    before: Named
    after: Named


class DipoleChange(Struct):
    id: str
    names: list[str | None]
    before: float | None  # its strength, or None if the two were no dipole on that day
    after: float | None
    new_topics: list[str]
    former_topics: list[str]


class GraphChanges(Struct):
    """Each list has its greatest change first."""

    since: str | None
    until: str | None
    turned: list[EdgeChange]  # their relation changed
    appeared: list[EdgeChange]
    faded: list[EdgeChange]
    moved: list[CampMove]
    dipoles: list[DipoleChange]
