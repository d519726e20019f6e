"""Turkish has no spaCy pipeline, so its terms are stems and its names come from the multilingual one."""

import re
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from agents.intake.languages.language import Language, Model, Word
from agents.parsed import Parsed, Span

if TYPE_CHECKING:
    from spacy.language import Language as Nlp

# An apostrophe parts a name from its endings: Ankara'da, "in Ankara".
_ENDING = re.compile(r"(?<=\w)['’][^\W\d_]+$")

_MARKS = ("'", "’")
LONGEST_NAME = 5  # a longer run of capitals is a headline
_COUNTRY = re.compile("(istan|anya|onya|talya)$|^(Cumhuriyeti|Krallık|Devletleri|Türkiye|Rusya|ABD)$")
_IN_A_PLACE = re.compile("['’][dt][ae](ki)?")
_INSTITUTIONS = {
    "Partisi", "Bakanlığı", "Üniversitesi", "Belediyesi", "Bankası", "Birliği", "Meclisi", "Mahkemesi",
}  # fmt: skip
_TITLES = {
    "Cumhurbaşkanı", "Başbakan", "Başbakanı", "Başkan", "Başkanı", "Bakan", "Bakanı", "Vali", "Valisi",
    "Senatör", "Milletvekili", "Sözcüsü", "Müdürü", "Yargıç", "Sayın", "Bay", "Bayan", "Dr.", "Prof.",
}  # fmt: skip
_DATES = {
    "Ocak", "Şubat", "Mart", "Nisan", "Mayıs", "Haziran", "Temmuz", "Ağustos", "Eylül", "Ekim", "Kasım",
    "Aralık", "Pazartesi", "Salı", "Çarşamba", "Perşembe", "Cuma", "Cumartesi", "Pazar",
}  # fmt: skip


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
        return word.startswith(_MARKS) or super().is_stop(word, lemma)

    def names(self, parsed: Parsed) -> list[Span]:
        """The model never saw Turkish. So capitals say where the names are, and it says what they are."""
        found = {i: entity for entity in super().names(parsed) for i in range(entity.start, entity.end)}
        words = [*parsed.words, ""]
        named = [word[:1].isupper() and not (word in _DATES or word in _TITLES) for word in words]
        firsts = {s.start + (not words[s.start][0].isalnum()) for s in parsed.sentences}
        firsts |= {i + 1 for i, word in enumerate(words) if word in ('"', "“", ":")}
        within = {word for i, word in enumerate(words) if named[i] and i not in firsts}
        for i in sorted(firsts):
            if named[i] and not (words[i] in within or words[i].isupper() or words[i + 1].startswith(_MARKS)):
                named[i] = named[i + 1] and not parsed.stop[i] and i in found and found[i].end > i + 1
        names = []
        for sentence in parsed.sentences:
            for is_name, tokens in groupby(range(sentence.start, sentence.end), named.__getitem__):
                if is_name and len(run := list(tokens)) <= LONGEST_NAME:
                    guess = found[run[-1]].label if run[-1] in found else "PRODUCT"
                    names.append(Span(run[0], run[-1] + 1, _kind(words, run, guess)))
        return names


def _kind(words: list[str], run: list[int], guess: str) -> str:
    last = words[run[-1]]
    if _COUNTRY.search(last) or (len(run) == 1 and _IN_A_PLACE.fullmatch(words[run[-1] + 1])):
        return "GPE"
    if last in _INSTITUTIONS:
        return "ORG"
    return "PERSON" if words[run[0] - 1] in _TITLES else guess


def _without_ending(word: Word) -> list[Word]:
    ending = _ENDING.search(word.text)
    return [Word(word.text[: ending.start()], ""), Word(ending[0], "")] if ending else [word]
