"""A document as queries see it: its words and their places, its actors, and its source, language and kind."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, chain, count
from operator import eq
from urllib.parse import urlsplit

from agents.core.documents import Document
from agents.core.watches import TITLE, Mention, Node
from agents.text.hashes import fingerprint
from agents.text.query.actors import actors_of, entity_ids
from agents.text.query.words import Term, folded, irregular_lemmas, offsets, sequences, split
from agents.text.stems import stemmer
from agents.text.words import fold

Span = tuple[int, int]  # from one word up to another, counted through the title and then the text
LABELS = ("source", "lang", "kind")  # the kinds of leaf that are true of a document as a whole


def label_key(kind: str, value: str) -> str:
    return f"{kind}:{fingerprint(fold(value))}"


def entity_key(id: int) -> str:
    return f"entity:{id}"


class DocumentFields:
    """Each field is computed when a query first needs it. Boilerplate is no part of the text."""

    def __init__(self, document: Document, boilerplate: Iterable[int] = ()) -> None:
        self.document, self.stem, skipped = document, stemmer(document.lang), set(boilerplate)
        numbered = enumerate(document.with_title, TITLE if document.title else 0)
        self.sentences = {index: sentence for index, sentence in numbered if index not in skipped}
        self.indexes = list(self.sentences)
        self._places: dict[Term, set[int]] = {}
        self._found: dict[tuple[str | bool, ...], list[Span]] = {}  # many watches share words
        self._offsets: dict[int, list[tuple[int, int]]] = {}

    def has(self, node: Node) -> bool:
        """Whether a query, or a part of one, is true of the document."""
        if node.kind in ("and", "or", "not"):
            results = map(self.has, node.parts)
            return all(results) if node.kind == "and" else any(results) == (node.kind == "or")
        if node.kind in LABELS:
            return label_key(node.kind, node.words[0]) in self.labels
        return bool(self.mentions(node) if node.kind == "entity" else self._spans(node))

    def mentions(self, leaf: Node, sentence: int | None = None) -> list[Mention]:
        """In the whole document, or in one sentence."""
        if leaf.kind != "entity":
            spans = self._spans(leaf)
            if sentence is not None:
                spans = [span for span in spans if self.indexes[self._at(span[0])] == sentence]
            return [self._mention(*span) for span in spans]
        found = chain.from_iterable(self.actors.get(id, ()) for id in entity_ids(leaf))
        return [
            m for m in found if (m.sentence == TITLE or not leaf.title) and sentence in (None, m.sentence)
        ]

    def sentences_with(self, leaf: Node) -> set[int]:
        """Those of its mentions. This is much quicker, since it does not look for where their letters are."""
        if leaf.kind == "entity":
            return {mention.sentence for mention in self.mentions(leaf)}
        return {self.indexes[self._at(start)] for start, _ in self._spans(leaf)}

    @cached_property
    def labels(self) -> set[str]:
        """Its sources are its source's name, its URL's host, and each domain that the host is under."""
        document = self.document
        names = (urlsplit(document.url or "").hostname or "").split(".")
        sources = document.ref.source, *(".".join(names[i:]) for i in range(len(names)))
        others = label_key("lang", document.lang), label_key("kind", document.kind)
        return {*(label_key("source", source) for source in sources), *others}

    @cached_property
    def actors(self) -> dict[int, list[Mention]]:
        found: dict[int, list[Mention]] = {}
        for actor in actors_of(self.document):
            if mentions := [mention for mention in actor.mentions if mention.sentence in self.sentences]:
                for id in actor.ids:
                    found.setdefault(id, []).extend(mentions)
        return found

    @cached_property
    def words(self) -> list[list[str]]:
        return [split(sentence.text) for sentence in self.sentences.values()]

    @cached_property
    def stems(self) -> set[str]:
        """Those of its words and of their lemmas."""
        return {*self._word_stems.letters, *self._lemma_stems.letters}

    @cached_property
    def forms(self) -> dict[str, list[str]]:
        """Its words as they are written, under each folded word."""
        return _grouped((folded(word), word) for word in self._vocabulary)

    @cached_property
    def _written(self) -> "_Places":
        return _Places(chain.from_iterable(self.words))

    @cached_property
    def _vocabulary(self) -> list[str]:
        return list(self._written.letters)

    @cached_property
    def _word_stems(self) -> "_Places":
        """Each stem's places in `_vocabulary`."""
        return _Places(map(self.stem, self._vocabulary))

    @cached_property
    def _lemmas(self) -> list[str]:
        return list(set[str]().union(*[sentence.terms for sentence in self.sentences.values()]))

    @cached_property
    def _lemma_stems(self) -> "_Places":
        """Each stem's places in `_lemmas`."""
        return _Places(map(self.stem, self._lemmas))

    @cached_property
    def _starts(self) -> list[int]:
        """The place of each sentence's first word, and then the number of words."""
        return list(accumulate(map(len, self.words), initial=0))

    @cached_property
    def _title_end(self) -> int:
        return len(self.words[0]) if self.document.title else 0

    def _spans(self, node: Node) -> list[Span]:
        if node.kind == "or":
            return sorted({span for part in node.parts for span in self._spans(part)})
        if node.kind == "near":
            return self._near(node)
        if node.kind == "entity":
            return sorted(set(map(self._span, self.mentions(node))))
        if (key := (node.kind, node.title, *node.words)) not in self._found:
            self._found[key] = self._leaf_spans(node)
        return self._found[key]

    def _leaf_spans(self, node: Node) -> list[Span]:
        spans: set[Span] = set()
        for first, *rest in sequences(node, self.document.lang):
            places = self._places_of(first)
            if node.kind == "word" and not rest and first.key in self._lemma_stems.letters:
                places = places | self._inflections(first.key, places)
            for step, term in enumerate(rest, 1):
                if not places:
                    break
                following = self._places_of(term)
                places = {p for p in places if p + step in following and self._at(p) == self._at(p + step)}
            spans.update([(place, place + 1 + len(rest)) for place in places])
        return sorted([span for span in spans if span[0] < self._title_end] if node.title else spans)

    def _places_of(self, term: Term) -> set[int]:
        if term not in self._places:
            if not term.key.startswith("="):
                words = [self._vocabulary[at] for at in self._word_stems[term.key]]
            elif term.key.endswith("*"):
                start = term.key[1:-1]
                words = [word for form in self.forms if form.startswith(start) for word in self.forms[form]]
            else:
                words = self.forms.get(term.key[1:], [])
            if term.pattern:
                words = [w for w in words if term.pattern.fullmatch(w if term.cased else folded(w))]
            self._places[term] = {place for word in words for place in self._written[word]}
        return self._places[term]

    def _inflections(self, stem: str, regular: set[int]) -> set[int]:
        """Where a lemma has a form with another stem. Lemmas are stored without their places."""
        lemmas = {self._lemmas[at] for at in self._lemma_stems[stem]}
        covered, found = set(map(self._at, regular)), set()

        def likeness(word: str) -> tuple[bool, int]:
            return irregular_lemmas().get(folded(word)) in lemmas, sum(map(eq, folded(word), stem))

        for at, (sentence, words) in enumerate(zip(self.sentences.values(), self.words, strict=True)):
            if words and at not in covered and not lemmas.isdisjoint(sentence.terms):
                found.add(self._starts[at] + words.index(max(words, key=likeness)))
        return found

    def _near(self, node: Node) -> list[Span]:
        """Each span of the first part, joined to the nearest of the second on each side."""
        if not (firsts := self._spans(node.parts[0])):
            return []
        by_start = self._spans(node.parts[1])
        by_end, found = sorted(by_start, key=lambda span: span[1]), set()
        for start, end in firsts:
            after = bisect_left(by_start, (end, 0))
            before = 0 if node.ordered else bisect_right(by_end, start, key=lambda span: span[1])
            if after < len(by_start) and by_start[after][0] - end <= node.distance:
                found.add((start, by_start[after][1]))
            if before and start - by_end[before - 1][1] <= node.distance:
                found.add((by_end[before - 1][0], end))
        return sorted((start, end) for start, end in found if not start < self._title_end < end)

    def _at(self, place: int) -> int:
        """Which of `sentences` has the word."""
        return bisect_right(self._starts, place) - 1

    def _word_offsets(self, at: int) -> list[tuple[int, int]]:
        if at not in self._offsets:
            self._offsets[at] = offsets(self.sentences[self.indexes[at]].text)
        return self._offsets[at]

    def _mention(self, start: int, end: int) -> Mention:
        at = self._at(start)
        words, first = self._word_offsets(at), self._starts[at]
        return Mention(self.indexes[at], words[start - first][0], words[end - 1 - first][1])

    def _span(self, mention: Mention) -> Span:
        at = bisect_left(self.indexes, mention.sentence)
        words, first = self._word_offsets(at), self._starts[at]
        start = bisect_right(words, mention.start, key=lambda word: word[1])
        return first + start, first + bisect_left(words, (mention.end, 0))


class _Places(dict[str, set[int]]):
    """Each word's places in a text. Few words are asked for, so they are looked for only then.

    The text is held as a string with one letter for each word, since a string is quick to search.
    """

    def __init__(self, words: Iterable[str]) -> None:
        self.letters: defaultdict[str, str] = defaultdict(map(chr, count()).__next__)
        self._text = "".join(map(self.letters.__getitem__, words))

    def __missing__(self, word: str) -> set[int]:
        places = self[word] = set()
        letter, place = self.letters.get(word), -1
        while letter and (place := self._text.find(letter, place + 1)) >= 0:
            places.add(place)
        return places


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for key, member in pairs:
        groups.setdefault(key, []).append(member)
    return groups
