"""The live graph: it counts documents, takes them back, and applies users' corrections."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import structs

from agents.core.documents import Document
from agents.core.identity import DAY, DocRef, TweetIds
from agents.core.storage import Cause, Storage
from agents.polarization import tables
from agents.polarization.config import PolarizationConfig
from agents.polarization.linker import EntityLinker
from agents.polarization.pair import Pair
from agents.polarization.recent import RecentAttitudes
from agents.polarization.records import Observation, PolarizationFeatures
from agents.polarization.relations import Pairs, Tallies
from agents.polarization.tables import ONLY, LedgerEntry, Rules, joined, pair_key, parts
from agents.polarization.tally import Example, Tally
from agents.polarization.topics import Topics

MAX_EXAMPLE_CHARACTERS = 600
STANCE_HALF_LIVES = 2  # a position on an issue outlasts a quarrel, and is reported more rarely


class Graph:
    def __init__(self, storage: Storage, config: PolarizationConfig) -> None:
        self.half_life = config.graph_half_life_days * DAY
        self.linker, self.topics = EntityLinker(storage, self._merged), Topics(storage)
        self.pairs, self.stances = (
            Pairs(storage, config),
            Tallies(storage, tables.STANCES, Tally.summary, STANCE_HALF_LIVES * self.half_life),
        )
        self.ledger, self._rules = storage.table(tables.LEDGER), storage.table(tables.RULES)
        self._stance_index = storage.table(tables.STANCE_INDEX)
        if self.stances.rows and not self._stance_index:  # release 0.1.0 had none
            for document, entry in self.ledger.scan():
                self._stance_index.update(dict.fromkeys(entry.stance_keys(document), True))
        self.recent = RecentAttitudes(storage)
        self._memberships, self._told = storage.table(tables.MEMBERSHIPS), storage.table(tables.TOLD)
        self.articles = storage.table(tables.KEPT_ARTICLES, self._deleted)
        self.tweets = storage.table(tables.KEPT_TWEETS, self._deleted)
        # The agent reads and clears these after each record.
        self.changed = False  # whether an edge or a stance has changed
        self.forgot = False  # whether a document was taken back

    @property
    def rules(self) -> Rules:
        return self._rules.get(ONLY) or Rules()

    def shows(self, key: str) -> bool:
        """Whether a pair is an edge that no correction has removed."""
        rules = self.rules
        return (
            key in self.pairs.summaries
            and key not in rules.rejected
            and set(parts(key)).isdisjoint(rules.hidden)
        )

    def add(self, ref: DocRef, entry: LedgerEntry, texts: Mapping[int, str]) -> list[str]:
        """Count `entry.counted`, with `texts` as examples. Returns the pairs with attitudes."""
        held = []
        if features := entry.counted:
            entry.counted_ids = self.linker.count(features.entities, entry.time, entry.voice)
            entry.topics = [self.topics.assign(stance.phrase, stance.vector) for stance in features.stances]
            features.stances = [structs.replace(stance, vector=b"") for stance in features.stances]
            entry.by_kind = True
            for tallies, key, found in self._observations(entry, features, entry.counted_ids):
                tally = tallies.get(key) or (Pair if tallies is self.pairs else Tally)(entry.time)
                tally.live = entry.live or (tally.live and entry.time < tally.time)
                tally.count(entry.voice, found, 1, entry.time, tallies.half_life)
                examples = []
                for score, sentence, holder, kind, named in found:
                    if text := texts.get(sentence, "")[:MAX_EXAMPLE_CHARACTERS]:
                        example = Example(ref, sentence, text, entry.url, entry.time, score, holder, named)
                        tally.show(example, tallies.half_life, kind)
                        examples.append(example)
                if tallies is self.pairs and any(observation.holder for observation in found):
                    self.recent.add(key, entry.time, found, examples)
                    held.append(key)
                self.changed |= tallies.put(key, tally)
        self.ledger[ref.key] = entry
        self._stance_index.update(dict.fromkeys(entry.stance_keys(ref.key), True))
        return held

    def keep(self, document: Document) -> None:
        """Make a document the last to leave the ledger."""
        if document.kind == "tweet":
            self.tweets[document.ref.key] = document.tweet_ids or TweetIds()
        else:
            self.articles[document.ref.key] = True

    def _deleted(self, document: str, _: object, cause: Cause) -> None:
        """A forgotten document is taken back whole, whereas an evicted one leaves its counts."""
        if cause != "evicted":
            self.forgot = True
            if document in self.ledger:
                self.take_back(document)
            return
        self.ledger.read_ahead(document)
        if features := (entry := self._pop(document)).counted:
            # Words that only this document had go now, since a later removal could not find them.
            ids = self._ids(entry)
            for tallies, key, _ in self._observations(entry, features, ids):
                self.recent.remove(key, document, entry.time, [])
                if (tally := tallies.get(key)) and tally.unquote(document):
                    tallies.put(key, tally)
            for topic, stance in zip(entry.topics, features.stances, strict=True):
                self.topics.unassign_if_alone(topic, stance.phrase)
            self.linker.uncount(features.entities, ids, entry.voice, only_alone=True)

    def take_back(self, document: str) -> tuple[LedgerEntry, dict[int, str]]:
        """Undo a document. Returns its entry, and those of its sentences that were examples."""
        entry, texts = self._pop(document), dict[int, str]()
        if features := entry.counted:
            ids = self._ids(entry)
            for tallies, key, observations in self._observations(entry, features, ids):
                texts |= self.recent.remove(key, document, entry.time, observations)
                if tally := tallies.get(key):
                    texts |= tally.unquote(document)
                    if tallies is self.pairs and not entry.by_kind:
                        observations = tally.as_first_counted(entry.voice, observations)
                    tally.count(entry.voice, observations, -1, entry.time, tallies.half_life)
                    self.changed |= tallies.put(key, tally)
            for topic, stance in zip(entry.topics, features.stances, strict=True):
                self.topics.unassign(topic, stance.phrase)
            self.linker.uncount(features.entities, ids, entry.voice)
        return entry, texts

    def _pop(self, document: str) -> LedgerEntry:
        entry = self.ledger.pop(document)
        for key in entry.stance_keys(document):
            self._stance_index.discard(key)
        return entry

    def _ids(self, entry: LedgerEntry) -> list[str]:
        return [self.linker.resolver.current(entity) for entity in entry.counted_ids]

    def _observations(
        self, entry: LedgerEntry, features: PolarizationFeatures, ids: list[str]
    ) -> Iterator[tuple[Tallies[Any], str, list[Observation]]]:
        """A document's observations, with the table and the key of the tally that counts them."""
        stances = defaultdict[str, list[Observation]](list)
        yield from ((self.pairs, joined(*pair), found) for pair, found in features.between(ids).items())
        for topic, stance in zip(entry.topics, features.stances, strict=True):
            if topic in self.topics.rows:
                observation = Observation(
                    stance.score, stance.sentence, features.entities[stance.holder].name
                )
                stances[joined(topic, ids[stance.holder])].append(observation)
        yield from ((self.stances, key, found) for key, found in stances.items())

    def _merged(self, entity: str, into: str) -> None:
        """Move an entity's tallies and corrections to the entity that it was merged into."""

        def renamed(*ids: str) -> list[str]:
            return [into if part == entity else part for part in ids]

        self._memberships.discard(entity)
        for past in (self.pairs.history, self.recent):
            for key in sorted(past.rows.owned_by(tables.owner(entity))):
                a, b = renamed(*parts(key))
                past.move(key, pair_key(a, b) if a != b else None)
        for key in self._told.owned_by(tables.owner(entity)):
            a, b = renamed(*parts(key))
            self._told[pair_key(a, b) if b else a] = self._told.pop(key)
        tallies: Tallies[Any]
        both: list[Tallies[Any]] = [self.pairs, self.stances]
        for tallies in both:
            key_of_parts = pair_key if tallies is self.pairs else joined
            for key in tallies.keys_with(entity):
                tally, (a, b) = tallies.get(key), renamed(*parts(key))
                tallies.discard(key)
                if tally and a != b:
                    if tallies is self.pairs and a > b:
                        tally.reverse()
                    if existing := tallies.get(merged := key_of_parts(a, b)):
                        tally.absorb(existing, tallies.half_life)
                    tallies.put(merged, tally)
        if rules := self._rules.get(ONLY):
            # A user's merge may be undone, so the corrections stay with the entity that they named.
            asked = rules.as_asked()
            asked = asked if self.linker.is_merged_by_user(entity) else asked.renamed(entity, into)
            self._rules[ONLY] = structs.replace(rules.renamed(entity, into), asked=asked)
