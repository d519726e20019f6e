"""The live graph: takes documents in, takes them back, and obeys corrections."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from agents.core.documents import Document
from agents.core.identity import DAY, DocRef, TweetIds
from agents.core.mentions import Removal, by_key, mentions_of
from agents.core.shelf import Shelf
from agents.polarization.config import PolarizationConfig
from agents.polarization.directory import exact_key
from agents.polarization.names import key_of
from agents.polarization.records import Observation, PolarizationFeatures
from agents.polarization.registry import Registry
from agents.polarization.relations import MAX_STANCES, Pairs, Stances
from agents.polarization.tables import (
    KEPT_ARTICLES,
    KEPT_TWEETS,
    LEDGER,
    ONLY,
    RULES,
    STANCES,
    Entry,
    Rules,
    joined,
    pair_key,
    parts,
)
from agents.polarization.tally import Example, Tally
from agents.polarization.topics import Topics
from stream.agent import Context

MAX_EXAMPLE_CHARACTERS = 600


_Observed = dict[str, list[Observation]]


class Graph:
    def __init__(self, context: Context, config: PolarizationConfig) -> None:
        self.half_life = config.graph_half_life_days * DAY
        self.registry = Registry(context, self._merged, self._dropped)
        self.pairs = Pairs(context, config)
        self.stances = Stances(context, STANCES, MAX_STANCES, summarized=True)
        self.topics = Topics(context, config.cache, self._drop_stances)
        self.ledger = context.table(LEDGER)
        self._kept = {
            "article": Shelf(context, KEPT_ARTICLES, config.retain_articles, self._expired, by_key),
            "tweet": Shelf(context, KEPT_TWEETS, config.retain_tweets, self._expired, _tweet_mentions),
        }
        self._rules = context.table(RULES)
        # For the agent, which reads and clears these after each record.
        self.changed = False
        self.departed: list[str] = []

    @property
    def rules(self) -> Rules:
        return self._rules.get(ONLY) or Rules()

    def add(self, ref: DocRef, entry: Entry, texts: Mapping[int, str]) -> None:
        """Count `entry.counted`, with the sentences in `texts` as examples."""
        if reading := entry.counted:
            entry.counted_ids = self.registry.identify(reading.entities)
            self.registry.count(reading.entities, entry.counted_ids, entry.time)
            entry.counted_ids = self._ids(entry)
            entry.topics = [self.topics.assign(stance.phrase) for stance in reading.stances]
            for key, observations in self._pair_observations(entry, reading).items():
                tally = self._observed(self.pairs.get(key), ref, entry, observations, texts)
                self.changed |= self.pairs.put(key, tally)
            for key, observations in self._stance_observations(entry, reading).items():
                self.stances.put(
                    key, self._observed(self.stances.rows.get(key), ref, entry, observations, texts)
                )
                self.changed = True
        self.ledger[ref.key] = entry

    def keep(self, document: Document) -> None:
        """Put a document's entry last in the line of those to expire."""
        self._kept[document.kind].put(document.ref.key, document.posted or True, document.backfill)

    def forget(self, what: Removal) -> bool:
        """Says whether it held any such document."""
        found = [(kept, key) for kept in self._kept.values() for key in kept.mentioning(what)]
        for kept, key in found:
            if key in self.ledger:
                self._take_back(key)
            del kept[key]
        return bool(found)

    def posts(self, documents: Iterable[DocRef]) -> dict[str, TweetIds]:
        """The tweets among them."""
        tweets = self._kept["tweet"]
        return {ref.key: _posted(tweets[ref.key]) for ref in documents if ref.key in tweets}

    def merge(self, name: str, into: str, now: int) -> None:
        kept = self.registry.claim(into, now)
        # An alias that looks like a surname must not take that surname's best known bearer with it.
        self.registry.merge(self.registry.claim(name, now, by_surname=False), kept)

    def split(self, entity: str, name: str, now: int) -> None:
        """Retained documents that used the name are counted again, under its own entity."""
        entity_id = self.registry.claim(entity, now)
        spelling, key = exact_key(name), key_of(name)
        using = [
            document
            for document, entry in self.ledger.scan()
            if entry.counted
            and any(
                exact_key(n.name) == spelling or key_of(n.name) == key != entity_id
                for n in entry.counted.entities
            )
        ]
        taken = [(document, *self._take_back(document)) for document in using]
        self.registry.set_apart(name, entity_id, now)
        for document, entry, texts in taken:
            self.add(DocRef.from_key(document), entry, texts)

    def hide(self, name: str, hidden: bool, now: int) -> None:
        rules = self.rules
        rules.hidden = _with(rules.hidden, self.registry.claim(name, now), hidden)
        self._rules[ONLY] = rules

    def reject(self, a: str, b: str, rejected: bool, now: int) -> None:
        key = pair_key(self.registry.claim(a, now), self.registry.claim(b, now))
        rules = self.rules
        rules.rejected = _with(rules.rejected, key, rejected)
        self._rules[ONLY] = rules

    def _take_back(self, document: str) -> tuple[Entry, dict[int, str]]:
        """Undo a document. Returns its entry, and those of its sentences that were examples."""
        entry = self.ledger.pop(document)
        texts = self._unquote(document, entry)
        if reading := entry.counted:
            for key, observations in self._pair_observations(entry, reading).items():
                if tally := self.pairs.get(key):
                    self._count(tally, entry, observations, -1)
                    self.changed |= self.pairs.put(key, tally)
            for key, observations in self._stance_observations(entry, reading).items():
                if tally := self.stances.pop(key):
                    self._count(tally, entry, observations, -1)
                    self.changed = True
                    if tally.observations > 0:
                        self.stances.put(key, tally)
            for topic, stance in zip(entry.topics, reading.stances, strict=True):
                self.topics.unassign(topic, stance.phrase)
            self.registry.uncount(reading.entities, self._ids(entry))
        return entry, texts

    def _expired(self, document: str, _: TweetIds | bool) -> None:
        """Its counts stay. What only it said goes, since `forget` could not find that afterwards."""
        entry = self.ledger.pop(document)
        self._unquote(document, entry)
        if reading := entry.counted:
            for topic, stance in zip(entry.topics, reading.stances, strict=True):
                self.topics.unassign_if_alone(topic, stance.phrase)
            self.registry.drop_if_alone(reading.entities, self._ids(entry))

    def _unquote(self, document: str, entry: Entry) -> dict[int, str]:
        texts: dict[int, str] = {}

        def quotes_it(tally: Tally) -> bool:
            quoted = {e.sentence: e.text for e in tally.examples if e.document.key == document}
            tally.examples = [e for e in tally.examples if e.document.key != document]
            texts.update(quoted)
            return bool(quoted)

        if reading := entry.counted:
            for key in self._pair_observations(entry, reading):
                if (tally := self.pairs.get(key)) and quotes_it(tally):
                    self.pairs.put(key, tally)
            for key in self._stance_observations(entry, reading):
                if (tally := self.stances.rows.get(key)) and quotes_it(tally):
                    self.stances.put(key, tally)
        return texts

    def _ids(self, entry: Entry) -> list[str]:
        return [self.registry.directory.current(entity) for entity in entry.counted_ids]

    def _pair_observations(self, entry: Entry, reading: PolarizationFeatures) -> _Observed:
        return {pair_key(*pair): found for pair, found in reading.between(self._ids(entry)).items()}

    def _stance_observations(self, entry: Entry, reading: PolarizationFeatures) -> _Observed:
        ids, found = self._ids(entry), defaultdict[str, list[Observation]](list)
        for topic, stance in zip(entry.topics, reading.stances, strict=True):
            if topic in self.topics.rows:
                holder = reading.entities[stance.holder].name
                found[joined(topic, ids[stance.holder])].append(
                    Observation(stance.score, stance.sentence, holder)
                )
        return found

    def _observed(
        self,
        tally: Tally | None,
        ref: DocRef,
        entry: Entry,
        observations: list[Observation],
        texts: Mapping[int, str],
    ) -> Tally:
        tally = tally or Tally(entry.time)
        tally.live = entry.live or (tally.live and entry.time < tally.time)
        self._count(tally, entry, observations, 1)
        score, sentence, holder = max(observations, key=lambda o: (o.holder is not None, abs(o.score)))
        if text := texts.get(sentence):
            example = Example(
                ref, sentence, text[:MAX_EXAMPLE_CHARACTERS], entry.url, entry.time, score, holder
            )
            tally.show(example, self.half_life)
        return tally

    def _count(self, tally: Tally, entry: Entry, observations: list[Observation], sign: int) -> None:
        tally.observations += sign * len(observations)
        total = sum(observation.score for observation in observations)
        tally.add(entry.voice, sign * len(observations), sign * total, entry.time, self.half_life)

    def _merged(self, entity: str, into: str) -> None:
        self.pairs.merge(entity, into, self.half_life)
        self.stances.merge(entity, into, self.half_life)
        self.departed.append(entity)
        if rules := self._rules.get(ONLY):
            renamed = {entity: into}
            self._rules[ONLY] = Rules(
                hidden=sorted({renamed.get(hidden, hidden) for hidden in rules.hidden}),
                rejected=sorted(
                    {pair_key(*(renamed.get(end, end) for end in parts(key))) for key in rules.rejected}
                ),
            )

    def _dropped(self, entity: str) -> None:
        self.pairs.take(entity)
        self._drop_stances(entity)
        self.departed.append(entity)

    def _drop_stances(self, entity_or_topic: str) -> None:
        for key in self.stances.keys_with(entity_or_topic):
            self.stances.pop(key)


def _posted(kept: TweetIds | bool) -> TweetIds:
    return kept if isinstance(kept, TweetIds) else TweetIds()


def _tweet_mentions(key: str, kept: TweetIds | bool) -> list[str]:
    return mentions_of(DocRef.from_key(key), _posted(kept))


def _with(items: list[str], item: str, present: bool) -> list[str]:
    return sorted({*items, item} if present else {*items} - {item})
