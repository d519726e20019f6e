"""Turkish has no spaCy pipeline, so its terms are stems and its names come from the multilingual one."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from agents.intake.languages.language import Language, Model, Word
from agents.parsed import Parsed, Span

if TYPE_CHECKING:
    from spacy.language import Language as Nlp

# An apostrophe parts a name from its endings: Ankara'da, "in Ankara".
_ENDING = re.compile(r"(?<=\w)['’][^\W\d_]+$")

# A name's last word often says what it is.
_KINDS = (
    ("GPE", re.compile("(istan|anya|onya|talya)$|^(Cumhuriyeti|Krallık|Devletleri|Türkiye|Rusya|ABD)$")),
    ("ORG", re.compile("^(Partisi|Bakanlığı|Üniversitesi|Belediyesi|Bankası|Birliği|Meclisi|Mahkemesi)$")),
)


class Turkish(Language):
    name = "Turkish"
    model = Model("xx_ent_wiki_sm", "3.8.0", 9, "MIT")

    def load(self, cache: Path) -> "Nlp":
        nlp = super().load(cache)
        nlp.tokenizer = self.blank().tokenizer
        return nlp

    def splitter(self, nlp: "Nlp") -> Callable[[str], list[Word]]:
        split = super().splitter(nlp)
        return lambda chunk: [part for word in split(chunk) for part in _without_ending(word)]

    def lower(self, word: str) -> str:
        return super().lower(word.replace("I\u0307", "i").replace("İ", "i").replace("I", "ı"))

    def is_stop(self, word: str, lemma: str) -> bool:
        return word[0] in "'’" or super().is_stop(word, lemma)

    def names(self, parsed: Parsed) -> list[Span]:
        """The model never saw Turkish, and takes many ordinary words for names. Capitals tell them apart."""
        words = parsed.words
        firsts = {s.start + (not words[s.start][0].isalnum()) for s in parsed.sentences}
        proper = {
            word
            for i, (word, following) in enumerate(zip(words, [*words[1:], ""], strict=True))
            if word[0].isupper() and (i not in firsts or _ENDING.match("a" + following, 1) or word.isupper())
        }
        names = []
        for entity in super().names(parsed):
            capitals = [i for i in range(entity.start, entity.end) if words[i][0].isupper()]
            if len(capitals) > 1 or (capitals and words[capitals[0]] in proper):
                last = words[capitals[-1]]
                label = next((kind for kind, pattern in _KINDS if pattern.search(last)), entity.label)
                names.append(Span(capitals[0], capitals[-1] + 1, label))
        return names


def _without_ending(word: Word) -> list[Word]:
    ending = _ENDING.search(word.text)
    return [Word(word.text[: ending.start()], ""), Word(ending[0], "")] if ending else [word]
