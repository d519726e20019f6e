"""Questions put to the signed graph."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

from agents.polarization.config import PolarizationConfig
from agents.polarization.divides import Population, divide
from agents.polarization.names import key_of
from agents.polarization.tables import (
    CLOCK,
    EDGES,
    ENTITIES,
    FELLOWSHIPS,
    HISTORY,
    LEDGER,
    ONLY,
    PAIRS,
    STANCES,
    TOPICS,
    Clock,
    pair_key,
    parts,
)
from agents.polarization.tally import Example, Tally, decay
from agents.records.identity import DocRef, iso_time
from newsloom.views import polarization, stories
from newsloom.views.polarization import Row, example_row
from stream.errors import UserError
from stream.view import View

MAX_STORY_DOCUMENTS = 500


def find_entity(view: View, name: str) -> str:
    """The id of the entity that a user names. Raises `UserError`, with near names, if there is none."""
    found = polarization.directory(view).typed(name)
    if found in polarization.rules(view).hidden:
        raise UserError(f"{name!r} is hidden by a correction.")
    if found is None:
        raise UserError(no_such_entity(view, name))
    return found


def no_such_entity(view: View, name: str) -> str:
    """Says so, with near names."""
    key, known = key_of(name), view.keys(ENTITIES)
    near = [k for k in known if key in k.split("-")][:5] or get_close_matches(key, known, cutoff=0.8)
    names = [entity.name for entity in view.many(ENTITIES, near).values()]
    hint = f"Did you mean {' or '.join(names)}?" if names else "`newsloom graph entities` lists them."
    return f"The graph has no entity called {name!r}. {hint}"


def entities(view: View, containing: str = "", limit: int = 50) -> list[Row]:
    """`id`, `name`, `type` and `mentions` of the most mentioned whose name holds `containing`."""
    hidden, wanted = set(polarization.rules(view).hidden), containing.casefold()
    rows: list[Row] = [
        {"id": key, "name": entity.name, "type": entity.type or None, "mentions": entity.mentions}
        for key, entity in view.rows(ENTITIES)
        if entity.mentions and key not in hidden and wanted in entity.name.casefold()
    ]
    return sorted(rows, key=lambda row: (-row["mentions"], row["id"]))[:limit]


def entity(view: View, name: str, limit: int = 15) -> Row:
    """An entity's `id`, `name`, `type`, `mentions`, `spellings`, `fellowship` (`id`, `name`) and relations.

    `allies` and `opponents` have `id`, `name` and an edge's fields; `stances` have `label`, `stance` and
    `observations`.
    """
    key = find_entity(view, name)
    others = {
        e["b"] if e["a"] == key else e["a"]: e for e in polarization.edges(view) if key in (e["a"], e["b"])
    }
    known = view.many(ENTITIES, [key, *others])
    neighbours = [
        {"id": other, "name": known[other].name} | {field: edge[field] for field in edge if field not in "ab"}
        for other, edge in sorted(
            others.items(), key=lambda item: -abs(item[1]["weight"]) * item[1]["evidence"]
        )
        if other in known
    ]
    camp = next((camp for camp in polarization.fellowships(view) if key in camp["members"]), None)
    held = view.many(STANCES, [stance for stance in view.keys(STANCES) if parts(stance)[1] == key])
    strongest = sorted(held, key=lambda stance: (-held[stance].observations, stance))[:limit]
    topics = view.many(TOPICS, [parts(stance)[0] for stance in strongest])
    return {
        "id": key,
        "name": known[key].name,
        "type": known[key].type or None,
        "mentions": known[key].mentions,
        "spellings": list(known[key].forms),
        "fellowship": camp and {"id": camp["id"], "name": camp["name"]},
        "allies": [other for other in neighbours if other["weight"] > 0][:limit],
        "opponents": [other for other in neighbours if other["weight"] < 0][:limit],
        "stances": [
            {"label": topic.label, "stance": _mean(held[stance]), "observations": held[stance].observations}
            for stance in strongest
            if (topic := topics.get(parts(stance)[0]))
        ],
    }


def edge(view: View, a: str, b: str) -> Row:
    """`a`, `b`, `names`, `status`, `weight`, `attitude`, `observations`, `voices` and `examples`.

    The status is `edge`, `too little evidence`, `rejected` or `never observed`; only an edge has a weight.
    """
    a, b = find_entity(view, a), find_entity(view, b)
    key, known = pair_key(a, b), view.many(ENTITIES, [a, b])
    tally = view.get(EDGES, key) or view.get(PAIRS, key) or Tally(0)
    weight = next((e["weight"] for e in polarization.edges(view) if {e["a"], e["b"]} == {a, b}), None)
    status = "edge" if weight is not None else "too little evidence" if tally.voices else "never observed"
    return {
        "a": a,
        "b": b,
        "names": [known[a].name, known[b].name],
        "status": "rejected" if key in polarization.rules(view).rejected else status,
        "weight": weight,
        "attitude": _mean(tally),
        "observations": tally.observations,
        "voices": len(tally.voices),
        "examples": [example_row(example) for example in tally.examples],
    }


def topic(view: View, name: str) -> Row:
    """A topic by its id or words of its phrases: `id`, `label`, `phrases`, `observations` and `dipoles`.

    A dipole has `id`, `names` (null for a former side) and `history` (`at`, `mu`, `polarization`).
    """
    wanted = " ".join(name.casefold().split())
    matches = [
        (key == name or wanted in row.phrases, row.observations, key, row)
        for key, row in view.rows(TOPICS)
        if key == name or any(wanted in phrase for phrase in row.phrases)
    ]
    if not matches:
        raise UserError(f"No topic has the words {name!r}. `newsloom graph` shows those of each dipole.")
    *_, key, row = max(matches, key=lambda match: match[:3])
    histories = view.many(HISTORY, [history for history in view.keys(HISTORY) if parts(history)[0] == key])
    camps = view.many(FELLOWSHIPS, [side for history in histories for side in parts(history)[1].split("-")])
    known = view.many(ENTITIES, [member for camp in camps.values() for member in camp.namesakes])
    names = {side: polarization.fellowship_name(camp, known) for side, camp in camps.items()}
    return {
        "id": key,
        "label": row.label,
        "phrases": sorted(row.phrases, key=lambda phrase: -row.phrases[phrase]),
        "observations": row.observations,
        "dipoles": [
            {
                "id": parts(history)[1],
                "names": [names.get(side) for side in parts(history)[1].split("-")],
                "history": [
                    {"at": iso_time(at), "mu": mu, "polarization": level} for at, mu, level in points
                ],
            }
            for history, points in sorted(
                histories.items(), key=lambda item: (-item[1][-1][0], -len(item[1]), item[0])
            )
        ],
    }


def story_camps(view: View, story: str) -> Row:
    """The camps in one story's documents alone, where one sentence makes an edge and nothing decays.

    `fellowships` and `edges` are as in the graph, each edge with `names` and `examples`; `dipoles` have `a`,
    `b`, `names`, `negative_share`, `balance` and `exact`.
    """
    tallies = _story_tallies(view, story)
    if not tallies:
        return {"fellowships": [], "dipoles": [], "edges": []}
    from agents.polarization import camps
    from agents.polarization.network import network

    signed = network({key: tally.summary() for key, tally in tallies.items()}, polarization.rules(view), 0, 1)
    found, known = (
        camps.fellowships(signed, {}, PolarizationConfig.graph_resolution),
        view.many(ENTITIES, signed.ids),
    )
    return {
        "fellowships": [polarization.fellowship_row(key, camp, known) for key, camp in found.items()],
        "dipoles": [
            {
                "a": dipole.a,
                "b": dipole.b,
                "names": [polarization.fellowship_name(found[side], known) for side in (dipole.a, dipole.b)],
                "negative_share": dipole.negative_share,
                "balance": dipole.balance,
                "exact": dipole.exact,
            }
            for dipole in sorted(camps.dipoles(signed, found), key=lambda dipole: -dipole.strength)
            if camps.holds(dipole)
        ],
        "edges": [
            row
            | {
                "names": [known[row[end]].name if row[end] in known else row[end] for end in "ab"],
                "examples": [example_row(e) for e in tallies[pair_key(row["a"], row["b"])].examples],
            }
            for row in sorted(
                polarization.edge_rows(signed, tallies), key=lambda e: -abs(e["weight"]) * e["evidence"]
            )
        ],
    }


def source_topics(view: View, first: Sequence[str], second: Sequence[str], limit: int = 20) -> list[Row]:
    """Topics ranked by how differently two groups of sources report attitudes to them.

    The fields are those of a dipole's topic, less `quotes`, with `difference`: half the gap between the
    two groups' mean stances, times the confidence. Raises `UserError` for a source that is not known.
    """
    documents: defaultdict[str, list[str]] = defaultdict(list)
    for key in view.keys(LEDGER):
        documents[DocRef.from_key(key).source.casefold()].append(key)
    groups = [sorted({source.strip().casefold() for source in group}) for group in (first, second)]
    if both := sorted(set(groups[0]) & set(groups[1])):
        raise UserError(f"A source can be in one group only, but {both[0]!r} is in both.")
    for source in (*first, *second):
        if source.strip().casefold() not in documents:
            near = get_close_matches(source.casefold(), documents, cutoff=0.5)
            names = " or ".join(repr(DocRef.from_key(documents[name][0]).source) for name in near)
            hint = f"Did you mean {names}?" if near else "`newsloom sources` lists them."
            raise UserError(f"The graph has no document from {source!r}. {hint}")
    a, b = (_coverage(view, [key for source in group for key in documents[source]]) for group in groups)
    rows = []
    for key, row in view.many(TOPICS, sorted(a.keys() & b.keys())).items():
        found = divide(key, a[key], b[key])
        difference = round(abs(found.stances[0] - found.stances[1]) / 2 * found.confidence, 3)
        rows.append(polarization.divide_row(found, row.label) | {"difference": difference})
    return sorted(rows, key=lambda row: -row["difference"])[:limit]


def _coverage(view: View, documents: list[str]) -> dict[str, Population]:
    """Each document has one say on each topic."""
    clock, found = view.get(CLOCK, ONLY) or Clock(), defaultdict[str, Population](Population)
    for entry in view.many(LEDGER, documents).values():
        tallies: defaultdict[str, Tally] = defaultdict(lambda: Tally(0))
        for key, stance in zip(entry.topics, entry.counted.stances if entry.counted else (), strict=True):
            tallies[key].add("", 1, stance.score, 0, 1)
        share = max(decay(clock.now - entry.time, clock.half_life), 1e-9)
        for key, tally in tallies.items():
            summary = tally.summary()
            found[key].add(summary, share / (summary.positive + summary.negative))
    return found


def _story_tallies(view: View, story: str) -> dict[str, Tally]:
    retained = stories.documents_of(view, story, MAX_STORY_DOCUMENTS)
    documents = {row.document.ref.key: row.document for row in retained if not row.duplicate_of}
    names, tallies = polarization.directory(view), defaultdict[str, Tally](lambda: Tally(0))
    for key, entry in view.many(LEDGER, list(documents)).items():
        document = documents[key]
        unedited = entry.ids is None
        reading = entry.counted if unedited else document.readings.polarization
        ids = [names.current(entity) for entity in entry.ids or entry.counted_ids]
        if not reading or len(ids) != len(reading.entities):
            continue
        for pair, observations in reading.between(ids).items():
            for score, sentence, holder in observations:
                tally = tallies[pair_key(*pair)]
                tally.observations += 1
                tally.add(entry.voice, 1, score, 0, 1)
                if sentence < len(document.sentences):
                    text = document.sentences[sentence].text
                    tally.show(
                        Example(document.ref, sentence, text, document.url, document.time, score, holder), 1
                    )
    return tallies


def _mean(tally: Tally) -> float | None:
    summary = tally.summary()
    weight = summary.positive + summary.negative
    return round((summary.positive_sum + summary.negative_sum) / weight, 3) if weight else None
