"""Queries on one part of the graph: an entity, an edge, a topic, a story or two groups of sources."""

from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from math import inf
from typing import Annotated

from msgspec import Struct

from agents.core.identity import DocRef, iso_time
from agents.core.query import Arg, Limit, build
from agents.core.state import State, StoryId
from agents.polarization import queries, results, tables
from agents.polarization.config import PolarizationConfig
from agents.polarization.pair import Pair
from agents.polarization.past import On
from agents.polarization.queries import fellowship_name, find_entity, quote
from agents.polarization.records import FEATURES, Kind, Stance, sentence_texts
from agents.polarization.tables import ENTITIES, HISTORY, LEDGER, STANCES, TOPICS, pair_key, parts
from agents.polarization.tally import Example, Tally, clearest, decay
from agents.polarization.topic_scores import Population, score_topic
from stream.errors import UserError

EntityName = Annotated[str, Arg("An entity's name, surname or id.", max_length=1000)]
Sources = Annotated[list[str], Arg("The sources in one group. Repeat it for each.")]
MAX_STORY_DOCUMENTS = 500
MAX_EXAMPLES = 6


def graph_dipole(
    state: State, number: Annotated[int, Arg("Its rank by strength.", least=1)] = 1, *, on: On = None
) -> results.Dipole:
    """Show one dipole's topics, with each side's stance and quotes."""
    if len(found := queries.graph_dipoles(state, limit=number, on=on)) < number:
        raise UserError(f"There is no dipole {number}: the graph has {len(found)}. See `newsloom graph`.")
    return found[-1]


def graph_entity(state: State, name: EntityName, *, limit: Limit = 15) -> results.EntityDetails:
    """Show an entity's allies, opponents and stances."""
    view, key = state.view, find_entity(state, name)
    others = {e.b if e.a == key else e.a: e for e in queries.edges(state) if key in (e.a, e.b)}
    known = view.many(ENTITIES, [key, *others])
    pairs = view.many(tables.EDGES, [pair_key(key, other) for other in others])
    half_life = queries.clock(state).half_life

    def neighbour(other: str) -> results.Neighbour:
        examples = pair.evidence(half_life) if (pair := pairs.get(pair_key(key, other))) else []
        example = quote(examples[0]) if examples else None
        return build(results.Neighbour, others[other], id=other, name=known[other].name, example=example)

    neighbours = [neighbour(other) for other in others if other in known]
    neighbours.sort(key=_strongest_first)
    camps = (results.Named(c.id, c.name) for c in queries.graph_fellowships(state) if key in c.members)
    held = view.many(STANCES, [stance for stance in view.keys(STANCES) if parts(stance)[1] == key])
    strongest = sorted(held, key=lambda stance: (-held[stance].observations, stance))[:limit]
    topics = view.many(TOPICS, [parts(stance)[0] for stance in strongest])

    def those(relation: str) -> list[results.Neighbour]:
        return [other for other in neighbours if other.relation == relation][:limit]

    return build(
        results.EntityDetails,
        known[key],
        id=key,
        type=known[key].type or None,
        spellings=list(known[key].forms),
        fellowship=next(camps, None),
        allies=those("for"),
        opponents=those("against"),
        mixed=those("mixed"),
        memberships=those("member"),
        listed=those("listed"),
        stances=[
            results.Stance(topic.label, held[stance].summary().mean, held[stance].observations)
            for stance in strongest
            if (topic := topics.get(parts(stance)[0]))
        ],
        history=_weeks(pairs.values()),
    )


def graph_edge(state: State, a: EntityName, b: EntityName) -> results.EdgeDetails:
    """Show the evidence for the edge between two entities."""
    a, b = find_entity(state, a), find_entity(state, b)
    key, names = pair_key(a, b), queries.entity_names(state, [a, b])
    time, stored = queries.clock(state), state.view.get(tables.EDGES, key)
    pair = stored or state.view.get(tables.PAIRS, key) or Pair(0)
    edge = next((edge for edge in queries.edges(state) if {edge.a, edge.b} == {a, b}), None)
    status = "edge" if edge else "too little evidence" if pair.tallies else "never observed"
    _, attitude, tally = pair.standing(time.half_life)

    def direction(holder: str, target: str) -> results.Direction:
        kind: Kind = "forward" if holder < target else "backward"
        held = pair.pooled([kind], time.half_life)
        examples = [quote(example) for example in clearest(held.examples, held.time, time.half_life)]
        counts = held.observations, len(held.voices)
        return results.Direction(names[holder], names[target], held.summary().mean, *counts, examples)

    return build(
        results.EdgeDetails,
        tally,
        a=a,
        b=b,
        names=[names[a], names[b]],
        status="rejected" if key in queries.rules(state).rejected else status,
        relation=edge and edge.relation,
        weight=edge and edge.weight,
        attitude=attitude if pair.tallies else None,
        voices=len(tally.voices),
        examples=[quote(example) for example in pair.evidence(time.half_life)[:MAX_EXAMPLES]],
        directions=[direction(a, b), direction(b, a)],
        history=_weeks([pair]),
    )


def graph_topic(state: State, name: Annotated[str, Arg("Words of the topic, or its id.")]) -> results.Topic:
    """Show a topic's polarization over time, in each dipole."""
    view, wanted = state.view, " ".join(name.casefold().split())
    matches = [
        (key == name or wanted in map(str.casefold, row.phrases), row.observations, key, row)
        for key, row in view.rows(TOPICS)
        if key == name or any(wanted in phrase.casefold() for phrase in row.phrases)
    ]
    if not matches:
        raise UserError(f"No topic has the words {name!r}. `newsloom graph` shows those of each dipole.")
    *_, key, row = max(matches, key=lambda match: match[:3])
    kept = view.many(HISTORY, [history for history in view.keys(HISTORY) if parts(history)[0] == key])
    histories = {parts(history)[1]: points for history, points in kept.items()}
    camps = view.many(tables.FELLOWSHIPS, [side for dipole in histories for side in dipole.split("-")])
    known = view.many(ENTITIES, [member for camp in camps.values() for member in camp.namesakes])
    dipoles = [
        results.DipoleHistory(
            dipole,
            [fellowship_name(camps[side], known) if side in camps else None for side in dipole.split("-")],
            [results.PolarizationPoint(iso_time(at), mu, level) for at, mu, level in points],
        )
        for dipole, points in sorted(histories.items(), key=lambda e: (-e[1][-1][0], -len(e[1]), e[0]))
    ]
    phrases = sorted(row.phrases, key=lambda phrase: -row.phrases[phrase])
    return results.Topic(key, row.label, phrases, row.observations, dipoles)


def graph_story(state: State, id: StoryId) -> results.StoryCamps:
    """Show the camps within one story, where one sentence makes an edge and nothing decays."""
    if not (pairs := _story_pairs(state, state.story(id).id)):
        return results.StoryCamps([], [], [])
    from agents.polarization import camps
    from agents.polarization.network import camp_network

    summaries = {key: pair.summary(inf) for key, pair in pairs.items()}
    relations = {key: pair.standing(inf).relation for key, pair in pairs.items()}
    signed = camp_network(summaries, relations, queries.rules(state), 0, inf)
    found = camps.fellowships(signed, relations, {}, PolarizationConfig.graph_resolution)
    known, edges = state.view.many(ENTITIES, sorted({end for key in pairs for end in parts(key)})), []
    dipoles = [
        build(results.StoryDipole, d, names=[fellowship_name(found[side], known) for side in (d.a, d.b)])
        for d in sorted(camps.dipoles(signed, found), key=lambda dipole: -dipole.strength)
        if camps.holds(d)
    ]
    for edge in sorted(queries.edges_of(state, pairs, 0, inf), key=_strongest_first):
        names = [known[end].name if end in known else end for end in (edge.a, edge.b)]
        examples = [
            quote(example) for example in pairs[pair_key(edge.a, edge.b)].evidence(inf)[:MAX_EXAMPLES]
        ]
        edges.append(build(results.StoryEdge, edge, names=names, examples=examples))
    return results.StoryCamps([queries.fellowship(*camp, known) for camp in found.items()], dipoles, edges)


def graph_sources(state: State, a: Sources, b: Sources, *, limit: Limit = 20) -> list[results.SourceTopic]:
    """Rank topics by how two groups of sources differ on them."""
    documents: defaultdict[str, list[str]] = defaultdict(list)
    for key in state.view.keys(LEDGER):
        documents[DocRef.from_key(key).source.casefold()].append(key)
    groups = [sorted({source.strip().casefold() for source in group}) for group in (a, b)]
    if both := sorted(set(groups[0]) & set(groups[1])):
        raise UserError(f"A source can be in one group only, but {both[0]!r} is in both.")
    for source in (*a, *b):
        if source.strip().casefold() not in documents:
            near = get_close_matches(source.casefold(), documents, cutoff=0.5)
            names = " or ".join(repr(DocRef.from_key(documents[name][0]).source) for name in near)
            hint = f"Did you mean {names}?" if near else "`newsloom sources` lists them."
            raise UserError(f"The graph has no document from {source!r}. {hint}")
    first, second = (_coverage(state, [key for s in group for key in documents[s]]) for group in groups)
    rows = []
    for key, row in state.view.many(TOPICS, sorted(first.keys() & second.keys())).items():
        found = score_topic(key, first[key], second[key])
        difference = round(abs(found.stances[0] - found.stances[1]) / 2 * found.confidence, 3)
        rows.append(build(results.SourceTopic, found, id=key, label=row.label, difference=difference))
    return sorted(rows, key=lambda row: -row.difference)[:limit]


def _weeks(pairs: Iterable[Pair]) -> list[results.Week]:
    totals = defaultdict[int, tuple[int, int]](lambda: (0, 0))
    for pair in pairs:
        for week, (positive, negative) in pair.weeks.items():
            totals[week] = totals[week][0] + positive, totals[week][1] + negative
    return [results.Week(iso_time(week)[:10], *counts) for week, counts in sorted(totals.items())]


def _strongest_first(relation: results.Relation) -> tuple[bool, float, float]:
    """Attitudes come before membership and lists."""
    is_tie = relation.relation in ("member", "listed")
    return is_tie, -abs(relation.weight) * relation.evidence, -relation.evidence


class _Stances(Struct):
    stances: list[Stance]


class _StancesEntry(Struct):
    """The part of a `LedgerEntry` that has its stances, which is several times quicker to read."""

    time: int
    counted: _Stances | None = None
    topics: tuple[str, ...] = ()


def _coverage(state: State, documents: list[str]) -> dict[str, Population]:
    """The stances that the documents report, by topic. A document counts once on each topic."""
    clock = queries.clock(state)
    found = defaultdict[str, Population](Population)
    for entry in state.view.many(LEDGER.part(_StancesEntry), documents).values():
        tallies: defaultdict[str, Tally] = defaultdict(lambda: Tally(0))
        for key, stance in zip(entry.topics, entry.counted.stances if entry.counted else (), strict=True):
            tallies[key].add("", 1, stance.score, 0, 1)
        share = max(decay(clock.now - entry.time, clock.half_life), 1e-9)
        for key, tally in tallies.items():
            summary = tally.summary()
            found[key].add(summary, share / (summary.positive + summary.negative))
    return found


def _story_pairs(state: State, story: str) -> dict[str, Pair]:
    retained = state.documents_of(story, MAX_STORY_DOCUMENTS)
    documents = {row.document.ref.key: row.document for row in retained if not row.duplicate_of}
    entries, pairs = state.view.many(LEDGER, list(documents)), defaultdict[str, Pair](lambda: Pair(0))
    names = queries.resolver(
        state, (id for entry in entries.values() for id in entry.ids or entry.counted_ids)
    )
    for key, entry in entries.items():
        document = documents[key]
        features = entry.counted if entry.ids is None else FEATURES.of(document)
        ids = [names.current(entity) for entity in entry.ids or entry.counted_ids]
        if not features or len(ids) != len(features.entities):
            continue
        texts = sentence_texts(document)
        for ends, found in features.between(ids).items():
            pair = pairs[pair_key(*ends)]
            pair.count(entry.voice, found, 1, document.time, inf)
            for score, sentence, holder, kind, named in found:
                if text := texts.get(sentence):
                    example = Example(
                        document.ref, sentence, text, document.url, document.time, score, holder, named
                    )
                    pair.show(example, inf, kind)
    return pairs


ALL = (graph_dipole, graph_entity, graph_edge, graph_topic, graph_story, graph_sources)
