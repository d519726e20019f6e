"""Finds the bias words of Recasens et al. (2013), and the loaded words that the style model knows."""

from functools import cache
from pathlib import Path

import orjson

from agents.credibility.records import CLASS_BITS, BiasSpan
from agents.credibility.wording import Wording
from agents.parsed import Parsed, Span

LISTS = Path(__file__).parent / "data" / "bias_words.json"
_LOADED = CLASS_BITS["loaded"]
_VERBS = CLASS_BITS["factive"] | CLASS_BITS["implicative"] | CLASS_BITS["report"]
# "A report" is no report verb, and a name is no bias word.
_EXCLUDED = {"NOUN": _VERBS, "PROPN": sum(CLASS_BITS.values())}


class BiasWords:
    def __init__(self, lists: dict[str, list[str]]) -> None:
        self._classes: dict[str, int] = {}
        self._longer: dict[str, list[list[str]]] = {}  # entries of several tokens, by their first
        for name, entries in lists.items():
            for tokens in (entry.replace("-", " - ").split() for entry in entries):
                key = " ".join(tokens)
                self._classes[key] = self._classes.get(key, 0) | CLASS_BITS[name]
                if tokens[1:]:
                    self._longer.setdefault(tokens[0], []).append(tokens)
        self._firsts = {*self._classes, *self._longer}

    def find(self, parsed: Parsed, sentence: Span, wording: Wording) -> list[BiasSpan]:
        """A sentence's bias words, in order and without overlap. A quoted word never counts as loaded."""
        words, lemmas, starts, firsts = parsed.words, parsed.lemmas, parsed.starts, self._firsts
        spans, origin, free = [], starts[sentence.start], 0
        for i in [
            i for i in range(sentence.start, sentence.end) if lemmas[i] in firsts or words[i] in firsts
        ]:
            lemma, word, end = lemmas[i], words[i].lower(), i + 1
            classes = self._classes.get(lemma, 0) | self._classes.get(word, 0)
            for tokens in self._longer.get(word) or self._longer.get(lemma) or ():
                last = i + len(tokens)
                if last <= sentence.end and [*map(str.lower, words[i + 1 : last])] == tokens[1:]:
                    classes, end = self._classes[" ".join(tokens)], last
            classes &= ~_EXCLUDED.get(parsed.pos[i], 0)
            if classes & _LOADED and not wording.owns(i):
                classes ^= _LOADED
            if classes and i >= free:
                stop = starts[end - 1] + len(words[end - 1])
                spans.append(BiasSpan(starts[i] - origin, stop - origin, classes))
                free = end
        return spans


@cache
def bias_words(loaded: frozenset[str]) -> BiasWords:
    return BiasWords(orjson.loads(LISTS.read_bytes())["classes"] | {"loaded": sorted(loaded)})
