"""An inverted index of the watches' queries, so that a document is tried against only a few of them."""

from collections.abc import Iterable
from itertools import count

from agents.core.documents import Document
from agents.core.watches import Node, StandingQuery, WatchMatch
from agents.text.query.fields import DocumentFields, Field, index_keys
from agents.text.query.matching import evaluate

Postings = dict[Field, dict[str, set[str]]]  # the ids of the watches under each key


class WatchIndex:
    """Each query is listed under a few of its words, of which a matching document must have one."""

    def __init__(self, watches: Iterable[StandingQuery] = ()) -> None:
        self._watches: dict[str, StandingQuery] = {}
        self._order: dict[str, int] = {}
        self._numbers = count()
        self._unindexed: set[str] = set()  # queries such as `a OR NOT b`, which require no word
        self._languages: dict[str, Postings] = {}  # stems depend on the document's language
        for watch in watches:
            self.add(watch)

    def add(self, watch: StandingQuery) -> None:
        self.remove(watch.id)
        self._watches[watch.id], self._order[watch.id] = watch, next(self._numbers)
        if not _required(watch.tree):
            self._unindexed.add(watch.id)
        for lang, postings in self._languages.items():
            _post(postings, watch, lang)

    def remove(self, watch_id: str) -> None:
        if watch := self._watches.pop(watch_id, None):
            del self._order[watch_id]
            self._unindexed.discard(watch_id)
            for lang, postings in self._languages.items():
                for field, key in _keys(watch, lang):
                    postings[field][key].remove(watch_id)
                    if not postings[field][key]:
                        del postings[field][key]

    def topic(self, watch_id: str) -> WatchMatch | None:
        return self._watches[watch_id].topic if watch_id in self._watches else None

    def matching(self, document: Document) -> list[StandingQuery]:
        """The watches that the document matches, in the order in which they were added."""
        text, candidates = DocumentFields(document), set(self._unindexed)
        for field, listed in self._postings(document.lang).items():
            for key in listed.keys() & text.keys(field) if listed else ():
                candidates |= listed[key]
        watches = (self._watches[name] for name in sorted(candidates, key=self._order.__getitem__))
        return [watch for watch in watches if evaluate(watch.tree, text.has)]

    def _postings(self, lang: str) -> Postings:
        if lang not in self._languages:
            self._languages[lang] = {}
            for watch in self._watches.values():
                _post(self._languages[lang], watch, lang)
        return self._languages[lang]


def _post(postings: Postings, watch: StandingQuery, lang: str) -> None:
    for field, key in _keys(watch, lang):
        postings.setdefault(field, {}).setdefault(key, set()).add(watch.id)


def _keys(watch: StandingQuery, lang: str) -> set[tuple[Field, str]]:
    return {key for leaf in _required(watch.tree) for key in index_keys(leaf, lang)}


def _required(node: Node, wanted: bool = True) -> list[Node]:
    """For `node` to evaluate to `wanted`, a document must have one of these leaves, if there are any."""
    if not node.parts:
        return [node] if wanted else []
    if node.kind == "not":
        return _required(node.parts[0], not wanted)
    choices = [_required(part, wanted) for part in node.parts]
    if (node.kind == "and") == wanted:  # every part must agree, so any one will do: take the rarest
        return min(filter(None, choices), key=_commonness, default=[])
    return [leaf for leaves in choices for leaf in leaves] if all(choices) else []


def _commonness(leaves: list[Node]) -> float:
    """Estimate how many documents have one of the leaves, taking longer words to be rarer."""
    return sum(1 / max(map(len, leaf.words)) for leaf in leaves)
