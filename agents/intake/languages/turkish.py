"""Turkish has no spaCy pipeline, so its terms are stems and its names come from the multilingual one."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from agents.intake.languages.language import Language, Model, Word

if TYPE_CHECKING:
    from spacy.language import Language as Nlp

# An apostrophe parts a name from its endings: Ankara'da, "in Ankara".
_ENDING = re.compile(r"(?<=\w)['’][^\W\d_]+$")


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


def _without_ending(word: Word) -> list[Word]:
    ending = _ENDING.search(word.text)
    return [Word(word.text[: ending.start()], ""), Word(ending[0], "")] if ending else [word]
