"""Finds the bias words of Recasens et al. (2013), and the loaded words that the style model knows."""

from functools import cache
from pathlib import Path

import msgspec

from agents.credibility.records import CLASS_BITS, Mark
from agents.parsed import Parsed, Span

LISTS = Path(__file__).parent / "data" / "bias_words.json"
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

    def marks(self, parsed: Parsed, sentence: Span, own: set[int]) -> list[Mark]:
        """In order and never overlapping. Only the tokens in `own`, the writer's, can be loaded."""
        marks, origin, free = [], parsed.starts[sentence.start], 0
        for i in range(sentence.start, sentence.end):
            lemma, word, end = parsed.lemmas[i], parsed.words[i].lower(), i + 1
            classes = self._classes.get(lemma, 0) | self._classes.get(word, 0)
            if word in self._longer or lemma in self._longer:
                for tokens in self._longer.get(word) or self._longer[lemma]:
                    rest = parsed.words[i + 1 : min(i + len(tokens), sentence.end)]
                    if [token.lower() for token in rest] == tokens[1:]:
                        classes, end = self._classes[" ".join(tokens)], i + len(tokens)
            if classes and i >= free:
                classes &= ~_EXCLUDED.get(parsed.pos[i], 0) & ~(0 if i in own else CLASS_BITS["loaded"])
                if classes:
                    stop = parsed.starts[end - 1] + len(parsed.words[end - 1])
                    marks.append(Mark(parsed.starts[i] - origin, stop - origin, classes))
                    free = end
        return marks


@cache
def bias_words(loaded: frozenset[str]) -> BiasWords:
    return BiasWords(msgspec.json.decode(LISTS.read_bytes())["classes"] | {"loaded": sorted(loaded)})
