"""Writes the graph's alerts, each with its sentences, their story and the watches that they match."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import Any

from agents.core.alerts import Alert, Evidence
from agents.core.identity import DAY, iso_time, stable_id
from agents.core.storage import Storage
from agents.polarization import tables
from agents.polarization.graph import Graph
from agents.polarization.issues import THINGS
from agents.polarization.tables import Clock
from agents.polarization.tally import Example, clearest
from agents.text.likeness import overlap
from agents.text.stems import stemmer
from agents.text.words import WORD

MAX_EVIDENCE = 4
LEADERS = 8  # the members of each side that an alert names
SHARED_WORDS = 12  # in a row, by which one sentence repeats another
SAME_STEMS, LEAST_STEMS = 0.55, 2  # the share and number of stems by which one sentence rewords another
QUIET_DAYS = 45  # in which one change is not told again


class AlertWriter:
    def __init__(self, storage: Storage, graph: Graph, clock: Clock) -> None:
        self._graph, self._clock, self._told = graph, clock, storage.table(tables.TOLD)

    def write(
        self,
        cause: str,
        score: float,
        title: str,
        sides: tuple[Sequence[str], Sequence[str]],
        examples: Iterable[Example],
        detail: dict[str, Any],
    ) -> Alert:
        """Its story is that of its latest sentence. `detail` has the `change`, `before` and `after`."""
        names = [[self._graph.linker.name(entity) for entity in side[:LEADERS]] for side in sides]
        reports = distinct({example.text: example for example in examples}.values())
        quoted = once_each(reports)
        entries = [self._graph.ledger.get(example.document.key) for example in quoted]
        latest = max(filter(None, entries), key=lambda entry: entry.time, default=None)
        reported = filter(None, (self._graph.ledger.get(example.document.key) for example in reports))
        watches = sorted({watch for entry in reported for watch in entry.watches})
        return Alert(
            id=stable_id("polarization", cause, detail["change"], self._clock.records),
            kind="polarization",
            at=iso_time(self._clock.latest),
            score=round(score, 3),
            title=title,
            story=latest.story if latest else None,
            watch=next(iter(watches), None),
            watches=watches,
            entities=[*names[0], *names[1]],
            evidence=[Evidence(text=e.text, document=e.document, url=e.url) for e in quoted],
            detail={"sides": names, **detail, "stories": [entry and entry.story for entry in entries]},
        )

    def clearest(self, examples: Iterable[Example], most: int = MAX_EVIDENCE) -> list[Example]:
        return distinct(clearest(examples, self._clock.latest, self._graph.half_life))[:most]

    def publishers(self, examples: Iterable[Example]) -> int:
        """Of the sentences that came as live news. One that only repeats another does not count."""
        entries = (self._graph.ledger.get(example.document.key) for example in distinct(examples))
        return len({entry.voice for entry in entries if entry and entry.live})

    def are_actors(self, entities: Iterable[str]) -> bool:
        """A law or a storm is opposed, but it does not quarrel."""
        return all(self._graph.linker.entities[entity].type not in THINGS for entity in entities)

    def name(self, members: Iterable[str]) -> str:
        return " and ".join(map(self._graph.linker.name, members))

    def was_told(self, key: str, change: str, since: float = inf) -> bool:
        """Whether this change of a pair, an entity or a topic has been told lately, or since that time."""
        told = self._told.get(key, {}).get(change)
        return told is not None and (told > since or abs(self._clock.latest - told) < QUIET_DAYS * DAY)

    def remember(self, key: str, *changes: str) -> None:
        self._told[key] = self._told.get(key, {}) | dict.fromkeys(changes, self._clock.latest)


def distinct(examples: Iterable[Example]) -> list[Example]:
    """Without those that share a long passage with an earlier one, as agency copy and captions do."""
    kept, seen = [], set[tuple[str, ...]]()
    for example in examples:
        words = example.text.casefold().split()
        passages = {tuple(words[i : i + SHARED_WORDS]) for i in range(len(words) - SHARED_WORDS + 1)}
        if seen.isdisjoint(passages):
            kept.append(example)
            seen |= passages
    return kept


def once_each(examples: Iterable[Example]) -> list[Example]:
    """Without those that reword an earlier one. They confirm it, but a reader need not see both."""
    kept: list[Example] = []
    for example in examples:
        if not any(other.score * example.score > 0 and _rewords(example.text, other.text) for other in kept):
            kept.append(example)
    return kept


def _rewords(text: str, other: str) -> bool:
    """All of an alert's sentences share names, so they must share some words in lower case too."""
    stem = stemmer("en")
    words = [[word for word in WORD.findall(each) if len(word) > 3] for each in (text, other)]
    ours, theirs = ({stem(word.lower()) for word in each} for each in words)
    shared = {stem(word) for word in words[0] if word.islower()} & theirs
    return len(shared) >= LEAST_STEMS and overlap(ours, theirs) >= SAME_STEMS
