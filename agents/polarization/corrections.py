"""Applies users' corrections to the graph, and takes them back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from agents.core import corrections as actions
from agents.core.identity import DocRef
from agents.core.storage import Storage
from agents.polarization import tables
from agents.polarization.graph import Graph
from agents.polarization.records import Attitude, PolarizationFeatures, Tie
from agents.polarization.resolver import exact_key
from agents.polarization.tables import ONLY, LedgerEntry, Rules, pair_key, parts
from agents.text.mentions import Named
from agents.text.names import key_of, surname_of

MAX_REJECTED_IN_A_DOCUMENT = 200


class GraphCorrections:
    def __init__(self, storage: Storage, graph: Graph) -> None:
        self._graph, self._linker = graph, graph.linker
        self._rules, self._rejected = storage.table(tables.RULES), storage.table(tables.REJECTED_EVIDENCE)
        self._now = 0

    def apply(self, correction: actions.Correction, now: int) -> None:
        self._now, linker, asked = now, self._linker, self._graph.rules.as_asked()
        match correction:
            case actions.MergeEntity(entity=entity, into=into, merged=True):
                self._merge(entity, linker.claim(into, now))
            case actions.MergeEntity(entity=entity, into=into):
                self._unmerge([(entity, into)])
            case actions.SplitEntity():
                self._split(correction)
            case actions.RenameEntity(entity=entity, name=name):
                linker.choose(linker.claim(entity, now), name=name)
            case actions.SetEntityType(entity=entity, type=kind):
                linker.choose(linker.claim(entity, now), kind=kind)
            case actions.ListActors():
                self._list(correction)
            case actions.RejectEvidence():
                self._reject_evidence(correction)
            case actions.HideEntity(entity=entity, hidden=hidden):
                entity, asked = linker.claim(entity, now), self._graph.rules.as_asked()
                others = [each for each in asked.hidden if linker.resolver.current(each) != entity]
                self._rules[ONLY] = Rules(asked=Rules(others + [entity] * hidden, asked.rejected))
            case actions.RejectEdge(a=a, b=b, rejected=rejected):
                key = pair_key(linker.claim(a, now), linker.claim(b, now))
                others = [each for each in asked.rejected if self._current(each) != key]
                self._rules[ONLY] = Rules(asked=Rules(asked.hidden, others + [key] * rejected))
        if ONLY in self._rules:
            asked = self._graph.rules.as_asked()
            hidden_now = sorted(set(map(linker.resolver.current, asked.hidden)))
            self._rules[ONLY] = Rules(hidden_now, sorted(set(map(self._current, asked.rejected))), asked)

    def withhold(self, document: str, entry: LedgerEntry, texts: dict[int, str]) -> None:
        """Set aside what a user has rejected in a document, before it is counted."""
        if not (features := entry.counted) or not (entry.withheld or document in self._rejected):
            return
        before = entry.withheld or PolarizationFeatures([], [], [], [])
        rejected = {(self._current(pair), sentence) for pair, sentence in self._rejected.get(document, [])}
        ids = self._linker.identify(features.entities)

        def is_rejected(found: Attitude | Tie) -> bool:
            a, b = (found.a, found.b) if isinstance(found, Tie) else (found.holder, found.target)
            return (pair_key(ids[a], ids[b]), found.sentence) in rejected

        attitudes, ties = features.attitudes + before.attitudes, features.ties + before.ties
        features.attitudes = [found for found in attitudes if not is_rejected(found)]
        features.ties = [found for found in ties if not is_rejected(found)]
        entry.withheld = PolarizationFeatures(
            [], [*filter(is_rejected, attitudes)], [*filter(is_rejected, ties)], []
        )
        entry.texts |= {i: texts[i] for i in entry.withheld.sentences() if i in texts}

    def _merge(self, name: str, into: str) -> None:
        graph = self._graph
        # An alias that looks like a surname must not take that surname's best known bearer with it.
        entity = self._linker.claim(name, self._now, by_surname=False)
        pairs = filter(None, map(graph.pairs.get, graph.pairs.keys_with(entity)))
        tallies = [tally for pair in pairs for tally in pair.tallies.values()]
        tallies += filter(None, map(graph.stances.get, graph.stances.keys_with(entity)))
        # Its examples may lose their places to the other's, and an undo would need them again.
        for example in [example for tally in tallies for example in tally.examples if entity != into]:
            if entry := graph.ledger.get(example.document.key):
                entry.texts[example.sentence] = example.text
                graph.ledger[example.document.key] = entry
        self._linker.merge(entity, into)

    def _unmerge(self, merges: list[tuple[str, str]]) -> None:
        resolver = self._linker.resolver
        merged = {found for name, into in merges if (found := self._linker.merged_as(name, into))}
        surnames = set(map(surname_of, merged))

        def is_affected(named: Named, entity: str) -> bool:
            key = key_of(named.name)
            return key in surnames or not merged.isdisjoint((*resolver.hops(entity), *resolver.hops(key)))

        with self._recounting(self._naming(is_affected) if merged else []):
            for entity in sorted(merged):
                self._linker.unmerge(entity, self._now)

    def _split(self, split: actions.SplitEntity) -> None:
        entity = self._linker.claim(split.entity, self._now) if split.split else None
        spelling, key = exact_key(split.name), key_of(split.name)
        using = self._naming(lambda n, _: exact_key(n.name) == spelling or key_of(n.name) == key != entity)
        with self._recounting(using):
            if entity:
                self._linker.set_apart(split.name, entity, self._now)
            else:
                self._linker.rejoin(split.name, split.entity)

    def _list(self, listing: actions.ListActors) -> None:
        if not listing.listed:
            self._unmerge([(alias, actor.name) for actor in listing.actors for alias in actor.aliases])
        for actor in listing.actors:
            entity = self._linker.claim(actor.name, self._now, by_surname=False)
            kind = actor.type if listing.listed else ""
            self._linker.choose(entity, name=actor.name * listing.listed, kind=kind if actor.type else None)
            for alias in actor.aliases if listing.listed else ():
                self._merge(alias, entity)

    def _reject_evidence(self, rejection: actions.RejectEvidence) -> None:
        pair = pair_key(*(self._linker.claim(name, self._now) for name in (rejection.a, rejection.b)))
        document, this = rejection.document.key, (pair, rejection.sentence)
        rows = [row for row in self._rejected.get(document, []) if (self._current(row[0]), row[1]) != this]
        with self._recounting([document] if document in self._graph.ledger else []):
            if rows := [*rows, *[this] * rejection.rejected][-MAX_REJECTED_IN_A_DOCUMENT:]:
                self._rejected[document] = rows
            else:
                self._rejected.discard(document)

    def _naming(self, is_wanted: Callable[[Named, str], bool]) -> list[str]:
        """The retained documents with such an entity. It is given with the id under which it was counted."""
        return [
            document
            for document, entry in self._graph.ledger.scan()
            if entry.counted and any(map(is_wanted, entry.counted.entities, entry.counted_ids))
        ]

    @contextmanager
    def _recounting(self, documents: list[str]) -> Iterator[None]:
        """Take documents back, and count them again once the block has changed the rules."""
        taken = [(document, *self._graph.take_back(document)) for document in documents]
        yield
        for document, entry, texts in taken:
            self.withhold(document, entry, texts := entry.texts | texts)
            self._graph.add(DocRef.from_key(document), entry, texts)

    def _current(self, pair: str) -> str:
        return pair_key(*map(self._linker.resolver.current, parts(pair)))
