"""From a word and the networks' guesses to its tag, part of speech and lemma, each worked out once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.morphology import Morphology
from spacy.tokens import Doc

from agents.intake.fast.architecture import CLASSIFIERS
from agents.intake.fast.graph import Ints
from agents.intake.fast.lexicon import Lexicon
from agents.intake.fast.ruler import Ruler
from agents.intake.languages.language import Language


class Entry(NamedTuple):
    tag: str
    pos: str
    lemma: str
    stop: bool
    conditions: int  # those of the ruler that the token meets
    opens_phrase: bool


class Tagging:
    def __init__(
        self, components: dict[str, Any], deps: Sequence[str], lexicon: Lexicon, language: Language
    ) -> None:
        """`components` are the pipeline's, by the names of their factories."""
        self._deps, self._lexicon, self._language = deps, lexicon, language
        self._class_counts = {
            name: len(components[name].labels) for name in CLASSIFIERS if name in components
        }
        self._class_counts["parser"] = len(deps)
        self._tags = components["tagger"].labels if "tagger" in components else ()
        labels = components["morphologizer"].labels if "morphologizer" in components else ()
        self._features = [Morphology.feats_to_dict(label) for label in labels]
        self._ruler = Ruler(components["attribute_ruler"].patterns if "attribute_ruler" in components else [])
        self._alike_deps = np.array(self._ruler.alike(deps))
        self._lemmatizer, self._trees = components.get("lemmatizer"), components.get("trainable_lemmatizer")
        if self._lemmatizer and self._lemmatizer.lookups.has_table("lemma_index"):
            # spaCy searches these lists from end to end for each form that it tries.
            index = self._lemmatizer.lookups.get_table("lemma_index")
            for pos, lemmas in list(index.items()):
                index[pos] = frozenset(lemmas)
        self._entries: dict[int, Entry] = {}
        self._lemmas: dict[tuple[str, str, str], str] = {}

    def __len__(self) -> int:
        return len(self._entries)

    def guesses(self, words: Ints, classes: Mapping[str, Ints]) -> Ints:
        """Each token's word and its class by each component, as the digits of one number."""
        classes = {
            **classes,
            "parser": self._alike_deps[classes["parser"]],
        }  # so that fewer entries are needed
        for name, count in self._class_counts.items():
            words = words * count + classes[name]
        return words

    def entries(self, guesses: Sequence[int]) -> list[Entry]:
        """For the tokens of one text, in order."""
        known = self._entries.get
        entries = [known(guess) or self._entries.setdefault(guess, self._entry(guess)) for guess in guesses]
        phrases: defaultdict[int, int] = defaultdict(int)
        for start in [i for i, entry in enumerate(entries) if entry.opens_phrase]:
            for rule in self._ruler.rules(entries[start].conditions & self._ruler.of_phrases):
                tokens = enumerate(entries[start : start + rule.length], rule.first)
                if sum(entry.conditions >> bit & 1 for bit, entry in tokens) == rule.length:
                    phrases[start + rule.target] |= 1 << rule.first
        for token, rules in phrases.items():
            entries[token] = self._entry(guesses[token], rules)
        return entries

    def _entry(self, guess: int, phrase_rules: int = 0) -> Entry:
        number, classes = guess, dict.fromkeys(CLASSIFIERS, 0)
        for name, count in reversed(self._class_counts.items()):
            number, classes[name] = divmod(number, count)
        word = self._lexicon.words[number]
        tag = word.tag or (self._tags[classes["tagger"]] if self._tags else "")
        found = {"TAG": tag, "POS": "", "MORPH": "", "LEMMA": word.lemma}
        if self._features:
            features = dict(self._features[classes["morphologizer"]])
            found.update(POS=features.pop("POS", "X"), MORPH=Morphology.dict_to_feats(features))
        conditions = self._ruler.conditions(word.text, tag, found["POS"], self._deps[classes["parser"]])
        for rule in self._ruler.rules(conditions & self._ruler.of_one_token | phrase_rules):
            found.update(rule.changes)
        lemma = found["LEMMA"] or self._lemma(
            word.text, found["POS"], found["MORPH"], classes["trainable_lemmatizer"]
        )
        return Entry(
            found["TAG"],
            found["POS"],
            self._language.term(word.text, lemma),
            self._language.is_stop(word.text, lemma),
            conditions,
            bool(conditions & self._ruler.of_phrases),
        )

    def _lemma(self, word: str, pos: str, morph: str, tree_class: int) -> str:
        if self._trees:
            return self._trees.trees.apply(self._trees.cfg["labels"][tree_class], word) or word
        if not self._lemmatizer:
            return ""
        if (word, pos, morph) not in self._lemmas:
            token: Any = Doc(self._lemmatizer.vocab, [word])[0]
            token.pos_ = pos
            token.set_morph(morph)
            self._lemmas[word, pos, morph] = self._lemmatizer.lemmatize(token)[0]
        return self._lemmas[word, pos, morph]
