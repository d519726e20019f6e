"""The signed graph, its camps and their topics."""

from collections.abc import Iterable, Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from agents.polarization.directory import Directory
from agents.polarization.names import surname_of
from agents.polarization.tables import (
    ALIASES,
    CLOCK,
    DIPOLES,
    EDGES,
    ENTITIES,
    FELLOWSHIPS,
    LEDGER,
    ONLY,
    RULES,
    STANCES,
    TOPICS,
    Clock,
    Divide,
    Entity,
    Fellowship,
    Rules,
    joined,
    parts,
)
from agents.polarization.tally import Example, Tally
from agents.records.identity import iso_time
from stream.view import View

if TYPE_CHECKING:
    from agents.polarization.network import Network

Row = dict[str, Any]
MAX_QUOTES = 2
MAX_QUOTED_TOPICS = 10


def add_to_documents(view: View, documents: dict[str, Row]) -> None:
    """`attitudes`: `holder` and `target` (entity ids), `score`, `path_score`, `sentence` (its index)."""
    entries, names, hidden = view.many(LEDGER, list(documents)), directory(view), set(rules(view).hidden)
    for key, row in documents.items():
        if not (reading := row["retained"].document.readings.polarization):
            continue
        entry = entries.get(key)
        ids = entry and (entry.counted_ids if entry.ids is None else entry.ids)
        if not ids or len(ids) != len(reading.entities):  # the graph has yet to see this version
            ids = [named.id or names.by_name(named.name) for named in reading.entities]
        row["attitudes"] = [
            {
                "holder": holder,
                "target": target,
                "score": a.score,
                "path_score": a.path_score,
                "sentence": a.sentence,
            }
            for a in reading.attitudes
            if (holder := names.current(ids[a.holder])) != (target := names.current(ids[a.target]))
            and hidden.isdisjoint((holder, target))
        ]


def add_to_stories(view: View, stories: dict[str, Row], *, detailed: bool) -> None:
    """`camps`, on a story's own page: see `views.camps.story_camps`."""
    if detailed:
        from newsloom.views.camps import story_camps

        for story, row in stories.items():
            row["camps"] = story_camps(view, story)


def graph(view: View) -> Row:
    """The object in `graph.json`: `as_of`, `entities`, `edges`, `fellowships` and `dipoles`.

    An entity has `id`, `name`, `type`, `mentions` and `fellowship`; for the rest see the functions below.
    """
    hidden, camps = set(rules(view).hidden), fellowships(view)
    camp_of = {member: camp["id"] for camp in camps for member in camp["members"]}
    entities = [
        {
            "id": key,
            "name": e.name,
            "type": e.type or None,
            "mentions": e.mentions,
            "fellowship": camp_of.get(key),
        }
        for key, e in view.rows(ENTITIES)
        if e.mentions and key not in hidden
    ]
    return {
        "as_of": as_of(view),
        "entities": sorted(entities, key=lambda entity: (-entity["mentions"], entity["id"])),
        "edges": edges(view),
        "fellowships": camps,
        "dipoles": dipoles(view),
    }


def overview(view: View, limit: int = 10) -> Row:
    """`as_of`, the counts `entities` and `edges`, and the first `fellowships` and `dipoles`."""
    return {
        "as_of": as_of(view),
        "entities": view.count(ENTITIES),
        "edges": view.count(EDGES),
        "fellowships": fellowships(view)[:limit],
        "dipoles": dipoles(view, limit),
    }


def edges(view: View) -> list[Row]:
    """`a`, `b`, `weight`, `attitude` (the mean), `evidence` (decayed), `observations`, `voices`."""
    tallies = dict(view.rows(EDGES))
    if not tallies:
        return []
    return edge_rows(signed_network(view, tallies), tallies)


def fellowships(view: View) -> list[Row]:
    """`id`, `name`, `members` (ids, the best connected first) and their `names`; the largest first."""
    camps = dict(view.rows(FELLOWSHIPS))
    entities = view.many(ENTITIES, [member for camp in camps.values() for member in camp.members])
    rows = [fellowship_row(key, camp, entities) for key, camp in camps.items()]
    return sorted(rows, key=lambda row: (-len(row["members"]), row["id"]))


def dipoles(view: View, limit: int | None = None) -> list[Row]:
    """The strongest first.

    `id`; `a` and `b` (fellowship ids) and their `names`; `negative_share`; `balance`; `frustration`; `exact`
    (if false, the balance is a lower bound); `edges`, those `across`, and their `strength`; and `topics`.
    A topic has `id`, `label`, `kind`, `polarization`, `mu`, `confidence`, and for side `a` then side `b`,
    `stances`, `weights` and (the first ten topics only) `quotes`.
    """
    found = sorted(view.rows(DIPOLES), key=lambda item: (-item[1].strength, item[0]))[:limit]
    camps = view.many(FELLOWSHIPS, [side for _, dipole in found for side in (dipole.a, dipole.b)])
    entities = view.many(ENTITIES, [member for camp in camps.values() for member in camp.namesakes])
    topics = view.many(TOPICS, [divide.topic for _, dipole in found for divide in dipole.topics])
    stances = set(view.keys(STANCES)) if topics else set()

    def quotes(divide: Divide, sides: Iterable[Fellowship]) -> list[list[Row]]:
        held = ([key for m in side.members if (key := joined(divide.topic, m)) in stances] for side in sides)
        return [_quotes(view, keys, stance) for keys, stance in zip(held, divide.stances, strict=True)]

    return [
        {
            "id": key,
            "a": dipole.a,
            "b": dipole.b,
            "names": [fellowship_name(camps[side], entities) for side in (dipole.a, dipole.b)],
            "negative_share": dipole.negative_share,
            "balance": dipole.balance,
            "frustration": dipole.frustration,
            "exact": dipole.exact,
            "edges": dipole.edges,
            "across": dipole.across,
            "strength": dipole.strength,
            "topics": [
                divide_row(divide, topics[divide.topic].label)
                | {
                    "quotes": quotes(divide, (camps[dipole.a], camps[dipole.b]))
                    if rank < MAX_QUOTED_TOPICS
                    else [[], []]
                }
                for rank, divide in enumerate(dipole.topics)
                if divide.topic in topics
            ],
        }
        for key, dipole in found
        if dipole.a in camps and dipole.b in camps  # a refresh may have come between the two reads
    ]


def as_of(view: View) -> str | None:
    """The graph's own time."""
    clock = view.get(CLOCK, ONLY)
    return iso_time(clock.now) if clock and clock.records else None


def rules(view: View) -> Rules:
    return view.get(RULES, ONLY) or Rules()


def directory(view: View) -> Directory:
    def bearers(surname: str) -> list[str]:
        return sorted(
            key for key in view.keys(ENTITIES) if key.endswith(surname) and surname_of(key) == surname
        )

    return Directory(cache(partial(view.get, ENTITIES)), cache(partial(view.get, ALIASES)), bearers)


def signed_network(view: View, tallies: Mapping[str, Tally]) -> "Network":
    from agents.polarization.network import network

    clock = view.get(CLOCK, ONLY) or Clock()
    return network(
        {key: tally.summary() for key, tally in tallies.items()}, rules(view), clock.now, clock.half_life
    )


def edge_rows(signed: "Network", tallies: Mapping[str, Tally]) -> list[Row]:
    columns = (signed.weight.round(3), signed.attitude.round(3), signed.evidence.round(2))
    return [
        {
            **dict(zip("ab", parts(key), strict=True)),
            "weight": weight,
            "attitude": attitude,
            "evidence": evidence,
            "observations": tallies[key].observations,
            "voices": len(tallies[key].voices),
        }
        for key, weight, attitude, evidence in zip(signed.keys, *(c.tolist() for c in columns), strict=True)
    ]


def fellowship_name(camp: Fellowship, entities: Mapping[str, Entity]) -> str:
    return " and ".join(entities[member].name for member in camp.namesakes if member in entities)


def fellowship_row(key: str, camp: Fellowship, entities: Mapping[str, Entity]) -> Row:
    members = [member for member in camp.members if member in entities]  # some may since have been merged
    names = [entities[member].name for member in members]
    return {"id": key, "name": fellowship_name(camp, entities), "members": members, "names": names}


def divide_row(divide: Divide, label: str) -> Row:
    return {
        "id": divide.topic,
        "label": label,
        "kind": divide.kind,
        "polarization": divide.polarization,
        "mu": divide.mu,
        "confidence": divide.confidence,
        "stances": list(divide.stances),
        "weights": list(divide.weights),
    }


def example_row(example: Example) -> Row:
    return {
        "text": example.text,
        "document": {"source": example.document.source, "id": example.document.id},
        "url": example.url,
        "at": iso_time(example.time),
        "score": example.score,
        "holder": example.holder,
    }


def _quotes(view: View, keys: list[str], stance: float) -> list[Row]:
    """Those that lean as the side does, from its leading members first."""
    tallies = view.many(STANCES, keys[: 4 * MAX_QUOTES]).values()
    leaning = ([e for e in tally.examples if e.score * stance >= 0] for tally in tallies)
    distinct = {examples[0].text: examples[0] for examples in leaning if examples}
    return [example_row(example) for example in distinct.values()][:MAX_QUOTES]
