"""Queries on the graph as a whole: its entities, edges, fellowships and dipoles."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache, partial
from heapq import nsmallest
from typing import Annotated

from agents.core.identity import iso_time
from agents.core.query import Arg, Limit, OptionalLimit, build
from agents.core.state import DocumentRow, State
from agents.polarization import past, results, tables
from agents.polarization.entity import Entity
from agents.polarization.pair import Pair, weight_of
from agents.polarization.past import On
from agents.polarization.records import FEATURES, HEADLINE, LISTED
from agents.polarization.resolver import NameResolver
from agents.polarization.tables import (
    CLOCK,
    EDGES,
    ENTITIES,
    FELLOWSHIPS,
    ONLY,
    STANCES,
    TOPICS,
    EdgePoint,
    parts,
)
from agents.polarization.tally import Example, Summary, clearest
from agents.text.names import key_of, surname_of
from stream.errors import UserError

MAX_QUOTES = 2
MAX_QUOTED_TOPICS = 10
MAX_QUOTED_MEMBERS = 20


def graph(state: State, *, on: On = None) -> results.Graph:
    """Give the whole graph, as in `graph.json`."""
    at, camps, dipoles = past.moment(state, on), graph_fellowships(state, on=on), graph_dipoles(state, on=on)
    nodes, found = _nodes(graph_entities(state), camps), edges(state, at)
    return results.Graph(as_of(state, at), _among(nodes, found) if at else nodes, found, camps, dipoles)


def graph_overview(state: State, *, limit: Limit = 5, on: On = None) -> results.GraphOverview:
    """Show who is against whom: the largest camps, and the topics that divide them."""
    counts = state.view.count(ENTITIES), state.view.count(EDGES)
    if at := past.moment(state, on):
        found = edges(state, at)
        counts = len({end for edge in found for end in (edge.a, edge.b)}), len(found)
    camps, dipoles = graph_fellowships(state, on=on)[:limit], graph_dipoles(state, limit=limit, on=on)
    return results.GraphOverview(as_of(state, at), *counts, camps, dipoles)


def graph_core(
    state: State,
    *,
    limit: Annotated[int, Arg("How many entities.", least=2)] = 50,
    around: Annotated[str | None, Arg("An entity's name or id.", max_length=1000)] = None,
    on: On = None,
) -> results.GraphCore:
    """Give as much as can be drawn: the entities with the most evidence, or one and its neighbours."""
    at, camps = past.moment(state, on), graph_fellowships(state, on=on)
    centre, every_edge = find_entity(state, around) if around else None, edges(state, at)
    evidence = defaultdict[str, float](float)
    for edge in every_edge:
        if centre in (None, edge.a, edge.b):
            evidence[edge.a] += edge.evidence
            evidence[edge.b] += edge.evidence
    chosen = set(sorted(evidence, key=lambda key: (key != centre, -evidence[key], key))[:limit])
    rows = [
        results.Entity(key, *_listed(0, row)) for key, row in state.view.many(ENTITIES, [*chosen]).items()
    ]
    nodes = _nodes(sorted((row for row in rows if row.mentions), key=lambda e: (-e.mentions, e.id)), camps)
    drawn = {node.id for node in nodes}
    among = [edge for edge in every_edge if {edge.a, edge.b} <= drawn]
    camps = [camp for camp in camps if not drawn.isdisjoint(camp.members)]
    days = past.first_day(state), as_of(state, None) and iso_time(clock(state).newest)[:10]
    return results.GraphCore(as_of(state, at), nodes, among, camps, centre, len(evidence), *days)


def graph_entities(
    state: State, containing: Annotated[str, Arg("Part of a name.")] = "", *, limit: OptionalLimit = None
) -> list[results.Entity]:
    """List the entities, the most mentioned first."""
    hidden, wanted = set(rules(state).hidden), containing.casefold()

    def first(entities: Mapping[str, tuple[str, str | None, int]], least: int) -> list[results.Entity]:
        ranks = [
            (-mentions, key, name, type)
            for key, (name, type, mentions) in entities.items()
            if mentions >= least and key not in hidden and (not wanted or wanted in name.casefold())
        ]
        ranks = nsmallest(limit, ranks) if limit else sorted(ranks)
        return [results.Entity(key, name, type, -rank) for rank, key, name, type in ranks]

    if limit:
        prominent = state.view.many(ENTITIES, state.view.keys(tables.PROMINENT))
        found = first({key: _listed(0, row) for key, row in prominent.items()}, tables.PROMINENT_FROM)
        if len(found) == limit:
            return found
    return first(state.summaries(ENTITIES, _listed), 1)


def _listed(cursor: int, entity: Entity) -> tuple[str, str | None, int]:
    return entity.name, entity.type or None, entity.mentions


def graph_edges(state: State, *, on: On = None) -> list[results.Edge]:
    """List the edges, those with the most evidence first."""
    return sorted(edges(state, past.moment(state, on)), key=lambda edge: (-edge.evidence, edge.a, edge.b))


def graph_fellowships(state: State, *, on: On = None) -> list[results.Fellowship]:
    """List the groups of allied entities, the largest first."""
    camps = camps_at(state, past.moment(state, on))
    entities = state.view.many(ENTITIES, [member for camp in camps.values() for member in camp.members])
    rows = [fellowship(key, camp, entities) for key, camp in camps.items()]
    return sorted(rows, key=lambda row: (-len(row.members), row.id))


def graph_dipoles(state: State, *, limit: OptionalLimit = None, on: On = None) -> list[results.Dipole]:
    """List the pairs of opposed fellowships, the strongest first, with each side's stances and quotes."""
    view, at, half_life = state.view, past.moment(state, on), clock(state).half_life
    found, camps = list(dipoles_at(state, at).items())[:limit], camps_at(state, at)
    entities = view.many(ENTITIES, [member for camp in camps.values() for member in camp.namesakes])
    topics = view.many(TOPICS, [scored.topic for _, dipole in found for scored in dipole.topics])
    stances = set(view.keys(STANCES)) if topics and not at else set()
    earlier = past.Stances(state, at, partial(resolver, state), topics) if at else None

    def quotes(topic: str, side: str, stance: float) -> list[results.Quote]:
        """The clearest quotes of the side's leading members that lean as the side does."""
        members = camps[side].members
        keys = [key for member in members if (key := tables.joined(topic, member)) in stances]
        tallies = view.many(STANCES, keys[:MAX_QUOTED_MEMBERS]).values()
        examples = [e for tally in tallies for e in tally.examples if e.score * stance >= 0]
        examples += earlier.examples(topic, members, stance) if earlier else []
        latest = max((example.time for example in examples), default=0)
        return [quote(example) for example in clearest(examples, latest, half_life)[:MAX_QUOTES]]

    def topic(rank: int, scored: tables.TopicScore, sides: tuple[str, str]) -> results.DipoleTopic:
        held = zip(sides, scored.stances, strict=True)
        quoted = [quotes(scored.topic, *side) if rank < MAX_QUOTED_TOPICS else [] for side in held]
        return build(
            results.DipoleTopic, scored, id=scored.topic, label=topics[scored.topic].label, quotes=quoted
        )

    rows = []
    for key, dipole in found:
        sides = dipole.a, dipole.b
        if camps.keys() >= set(sides):  # a refresh may have come between the two reads
            names = [fellowship_name(camps[side], entities) for side in sides]
            divided = [topic(rank, d, sides) for rank, d in enumerate(dipole.topics) if d.topic in topics]
            rows.append(build(results.Dipole, dipole, id=key, names=names, topics=divided))
    return rows


def attitudes(state: State, documents: Mapping[str, DocumentRow]) -> dict[str, list[results.Attitude]]:
    """The attitudes in each of the documents, if it was analysed for them."""
    entries = state.view.many(tables.LEDGER, list(documents))
    names = resolver(state, (id for entry in entries.values() for id in entry.ids or entry.counted_ids))
    hidden, found = set(rules(state).hidden), {}
    for key, row in documents.items():
        if not (features := FEATURES.of(row.document)):
            continue
        entry = entries.get(key)
        ids = entry and (entry.counted_ids if entry.ids is None else entry.ids)
        if not ids or len(ids) != len(features.entities):  # the graph has yet to see this version
            ids = [named.id or names.by_name(named.name) for named in features.entities]
        found[key] = [
            results.Attitude(
                holder, target, a.score, a.path_score, None if a.sentence == HEADLINE else a.sentence
            )
            for a in features.attitudes
            if (holder := names.current(ids[a.holder])) != (target := names.current(ids[a.target]))
            and hidden.isdisjoint((holder, target))
            and not (entry and entry.withheld and a in entry.withheld.attitudes)
        ]
    return found


def entity_names(state: State, ids: list[str]) -> dict[str, str]:
    return {key: entity.name for key, entity in state.view.many(ENTITIES, ids).items()}


def find_entity(state: State, name: str) -> str:
    """The id of the entity that a user names. Raises `UserError`, with near names, if there is none."""
    found = resolver(state).typed(name)
    if found in rules(state).hidden:
        raise UserError(f"{name!r} is hidden by a correction.")
    if found is None:
        raise UserError(no_such_entity(state, name))
    return found


def no_such_entity(state: State, name: str) -> str:
    """The error message for an unknown name, which suggests similar ones."""
    key, known = key_of(name), state.view.keys(ENTITIES)
    near = [k for k in known if key in k.split("-")][:5] or get_close_matches(key, known, cutoff=0.8)
    names = " or ".join(entity_names(state, near).values())
    hint = f"Did you mean {names}?" if names else "`newsloom graph entities` lists them."
    return f"The graph has no entity called {name!r}. {hint}"


def rules(state: State) -> tables.Rules:
    return state.view.get(tables.RULES, ONLY) or tables.Rules()


def clock(state: State) -> tables.Clock:
    return state.view.get(CLOCK, ONLY) or tables.Clock()


def resolver(state: State, expected: Iterable[str] = ()) -> NameResolver:
    """The aliases of the `expected` ids are read in bulk."""
    view, read = state.view, dict[str, str | None].fromkeys(expected)
    for table in (tables.LEARNED_ALIASES, tables.ALIASES):
        read.update(view.many(table, list(read)))

    def bearers(surname: str) -> list[str]:
        return sorted(k for k in view.keys(ENTITIES) if surname in k and surname_of(k) == surname)

    def alias(key: str) -> str | None:
        if key in read:
            return read[key]
        return view.get(tables.ALIASES, key) or view.get(tables.LEARNED_ALIASES, key)

    return NameResolver(cache(partial(view.get, ENTITIES)), cache(alias), bearers)


def camps_at(state: State, at: int | None) -> dict[str, tables.Fellowship]:
    """Here and below, `at` is from `past.moment`."""
    return past.fellowships(state, at, rules(state).hidden) if at else dict(state.view.rows(FELLOWSHIPS))


def dipoles_at(state: State, at: int | None) -> dict[str, tables.Dipole]:
    """The strongest first."""
    found = past.dipoles(state, at).items() if at else state.view.rows(tables.DIPOLES)
    return dict(sorted(found, key=lambda item: (-item[1].strength, item[0])))


def edges(state: State, at: int | None = None) -> list[results.Edge]:
    time = clock(state)
    if at:
        return _uncorrected(state, past.edges(state, at, time.half_life), at, time.half_life)
    return _uncorrected(state, past.latest_points(state, time.half_life), time.now, time.half_life)


def edges_of(state: State, pairs: Mapping[str, Pair], now: int, half_life: float) -> list[results.Edge]:
    """The edges among these pairs that no correction has removed."""
    return _uncorrected(state, {key: EdgePoint.of(p, half_life) for key, p in pairs.items()}, now, half_life)


def as_of(state: State, at: int | None) -> str | None:
    return iso_time(at or time.now) if (time := clock(state)).records else None


def fellowship_name(camp: tables.Fellowship, entities: Mapping[str, Entity]) -> str:
    return " and ".join(entities[member].name for member in camp.namesakes if member in entities)


def fellowship(key: str, camp: tables.Fellowship, entities: Mapping[str, Entity]) -> results.Fellowship:
    members = [member for member in camp.members if member in entities]  # some may since have been merged
    return results.Fellowship(
        key, fellowship_name(camp, entities), members, [entities[m].name for m in members]
    )


def quote(example: Example) -> results.Quote:
    return build(results.Quote, example, at=iso_time(example.time))


def _uncorrected(
    state: State, points: Mapping[str, EdgePoint], now: int, half_life: float
) -> list[results.Edge]:
    if not points:
        return []
    from agents.polarization.network import network

    summaries = {
        key: Summary(
            p.time, p.evidence, p.evidence * (LISTED if p.relation == "listed" else p.attitude), 0, 0
        )
        for key, p in points.items()
    }
    signed, found = network(summaries, rules(state), now, half_life), []
    for key, affinity, evidence in zip(
        signed.keys, signed.affinity.tolist(), signed.evidence.tolist(), strict=True
    ):
        point = points[key]
        weight = weight_of(point.relation, point.attitude, affinity)
        counts = round(evidence, 2), point.observations, point.voices
        found.append(results.Edge(point.relation, weight, point.attitude, *counts, *parts(key)))
    return found


def _nodes(entities: list[results.Entity], camps: list[results.Fellowship]) -> list[results.GraphNode]:
    camp_of = {member: camp.id for camp in camps for member in camp.members}
    return [results.GraphNode(e.id, e.name, e.type, e.mentions, camp_of.get(e.id)) for e in entities]


def _among(nodes: list[results.GraphNode], found: list[results.Edge]) -> list[results.GraphNode]:
    ends = {end for edge in found for end in (edge.a, edge.b)}
    return [node for node in nodes if node.id in ends or node.fellowship]


ALL = (graph, graph_overview, graph_core, graph_entities, graph_edges, graph_fellowships, graph_dipoles)
