"""An inverted index of the watches' queries, so that a document is tried against only a few of them."""

from collections.abc import Collection, Iterable
from itertools import count

from agents.core.watches import Node, StandingQuery
from agents.text.query.actors import entity_ids
from agents.text.query.fields import LABELS, DocumentFields, entity_key, label_key
from agents.text.query.words import Term, sequences

PREFIX = 3  # a word with a wildcard is listed under this many of its first letters
Postings = dict[str, dict[str, set[str]]]  # for each field, the ids of the watches under each key


class WatchIndex:
    """Each query is listed under a few of its words, of which a matching document must have one."""

    def __init__(self, watches: Iterable[StandingQuery] = ()) -> None:
        self.watches: dict[str, StandingQuery] = {}
        self._order: dict[str, int] = {}
        self._numbers = count()
        self._unindexed: set[str] = set()  # stored queries such as `a OR NOT b`, which require no word
        self._languages: dict[str, Postings] = {}  # stems depend on the document's language
        self._needed: dict[str, dict[str, set[str]]] = {}  # each watch's `_needed_stems`, by language
        for watch in watches:
            self.add(watch)

    def add(self, watch: StandingQuery) -> None:
        self.remove(watch.id)
        self.watches[watch.id], self._order[watch.id] = watch, next(self._numbers)
        if not _required(watch.tree):
            self._unindexed.add(watch.id)
        for lang, postings in self._languages.items():
            _post(postings, watch, lang)

    def remove(self, watch_id: str) -> None:
        if watch := self.watches.pop(watch_id, None):
            del self._order[watch_id]
            self._unindexed.discard(watch_id)
            for needed in self._needed.values():
                needed.pop(watch_id, None)
            for lang, postings in self._languages.items():
                for field, key in _keys(watch, lang):
                    postings[field][key].remove(watch_id)
                    if not postings[field][key]:
                        del postings[field][key]

    def matching(self, text: DocumentFields, among: Collection[str] | None = None) -> list[StandingQuery]:
        """The watches that the document matches, in the order in which they were added."""
        candidates, lang = set(self._unindexed), text.document.lang
        for field, listed in self._postings(lang).items():
            for key in listed.keys() & _document_keys(text, field) if listed else ():
                candidates |= listed[key]
        names = candidates if among is None else candidates.intersection(among)
        needed = self._needed.setdefault(lang, {})
        needed |= {name: _needed_stems(self.watches[name].tree, lang) for name in names.difference(needed)}
        likely = [name for name in names if not needed[name] or needed[name] <= text.stems]
        watches = (self.watches[name] for name in sorted(likely, key=self._order.__getitem__))
        return [watch for watch in watches if text.has(watch.tree)]

    def _postings(self, lang: str) -> Postings:
        if lang not in self._languages:
            self._languages[lang] = {}
            for watch in self.watches.values():
                _post(self._languages[lang], watch, lang)
        return self._languages[lang]


def _post(postings: Postings, watch: StandingQuery, lang: str) -> None:
    for field, key in _keys(watch, lang):
        postings.setdefault(field, {}).setdefault(key, set()).add(watch.id)


def _keys(watch: StandingQuery, lang: str) -> set[tuple[str, str]]:
    return {key for leaf in _required(watch.tree) for key in _leaf_keys(leaf, lang)}


def _leaf_keys(leaf: Node, lang: str) -> list[tuple[str, str]]:
    """Any document in `lang` that matches the leaf has one of these keys."""
    if leaf.kind in LABELS:
        return [("label", label_key(leaf.kind, leaf.words[0]))]
    if leaf.kind == "entity":
        return [("entity", entity_key(id)) for id in entity_ids(leaf)]
    # Longer words are rarer. Kanji sort after kana, and are rarer too.
    return [_term_key(max(run, key=lambda term: (len(term.key), term.key))) for run in sequences(leaf, lang)]


def _term_key(term: Term) -> tuple[str, str]:
    if term.key.endswith("*"):
        return "prefix", term.key[1:-1][:PREFIX]
    return ("form", term.key[1:]) if term.key.startswith("=") else ("stem", term.key)


def _document_keys(text: DocumentFields, field: str) -> Iterable[str]:
    if field == "prefix":
        return {form[:length] for form in text.forms for length in range(PREFIX + 1)}
    if field == "entity":
        return map(entity_key, text.actors)
    return text.labels if field == "label" else text.forms if field == "form" else text.stems


def _needed_stems(node: Node, lang: str) -> set[str]:
    """A document that lacks any of these cannot match. Most that have a query's listed word lack another."""
    if node.kind in ("not", "entity", *LABELS):
        return set()
    if node.parts:
        choices = [_needed_stems(part, lang) for part in node.parts]
    else:
        choices = [{term.key for term in run if term.key[:1] != "="} for run in sequences(node, lang)]
    combine = set.union if node.kind in ("and", "near") else set.intersection
    return combine(*choices) if choices else set()


def _required(node: Node, wanted: bool = True) -> list[Node]:
    """For `node` to evaluate to `wanted`, a document must have one of these leaves, if there are any."""
    if not node.parts:
        return [node] if wanted else []
    if node.kind == "not":
        return _required(node.parts[0], not wanted)
    choices = [_required(part, wanted) for part in node.parts]
    if (node.kind != "or") == wanted:  # every part must agree, so any one will do: take the rarest
        return min(filter(None, choices), key=_commonness, default=[])
    return [leaf for leaves in choices for leaf in leaves] if all(choices) and node.kind != "near" else []


def _commonness(leaves: list[Node]) -> float:
    """Estimate how many documents have one of the leaves, taking longer words to be rarer."""
    return sum(1 if leaf.kind in ("lang", "kind") else 1 / max(map(len, leaf.words)) for leaf in leaves)
