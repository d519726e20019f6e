"""Japanese: Sudachi's words, fine tags and dictionary forms, under spaCy's pipeline."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from agents.core.downloads import conda_data
from agents.intake.languages.language import Language, Model, Word

if TYPE_CHECKING:
    from spacy.language import Language as Nlp

DICTIONARY_VERSION = "20260116"
# Sudachi refuses over 49,149 bytes, or 65,535 once normalised, when one character can become 33 bytes.
_PIECE = re.compile(r".{1,1500}$|.{1,1500}[。！？]|.{1,1500}")
_LINK = re.compile(r"(https?://[!-~]+|[@#]\w+)", re.ASCII)
_HIRAGANA = re.compile("[ぁ-ゖ]+")


class Japanese(Language):
    name = "Japanese"
    model = Model("ja_core_news_md", "3.8.0", 90, "CC BY-SA 4.0")
    extra = "japanese"
    parser_finds_sentences = False  # it often breaks before a particle
    labels: ClassVar = {"MOVEMENT": "EVENT", "PET_NAME": "PERSON", "PHONE": "", "TITLE_AFFIX": ""}
    _sudachi: Any = None

    def download(self, cache: Path) -> Path:
        _dictionary(cache)
        return super().download(cache)

    def load(self, cache: Path) -> "Nlp":
        import spacy
        import sudachipy

        self._sudachi = sudachipy.Dictionary(dict=str(_dictionary(cache))).create(sudachipy.SplitMode.A)
        # spaCy's own tokenizer wants the dictionary installed as a package, so `splitter` stands in for it.
        config = {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}
        return spacy.load(self.download(cache), exclude=[*self.unused, "tokenizer"], config=config)

    def splitter(self, nlp: "Nlp") -> Callable[[str], list[Word]]:
        if self._sudachi is None:
            return super().splitter(nlp)

        def split(chunk: str) -> list[Word]:
            words = []
            for i, part in enumerate(_LINK.split(chunk)):
                if i % 2:
                    words.append(Word(part, "", "名詞-普通名詞-一般", part))
                    continue
                for piece in _PIECE.findall(part):
                    words += [
                        Word(text, m.normalized_form(), _tag(m.part_of_speech()), m.dictionary_form() or text)
                        for m in self._sudachi.tokenize(piece)
                        if (text := m.surface())
                    ]
            return words

        return split

    def lower(self, word: str) -> str:
        """Full-width letters and digits, and half-width kana, become the usual ones."""
        return unicodedata.normalize("NFKC", word).lower().strip() or word

    def is_stop(self, word: str, lemma: str) -> bool:
        if self._sudachi is None or len(word) == 1:
            return bool(_HIRAGANA.fullmatch(word))
        return word in self.stop_words or lemma in self.stop_words


def _tag(parts: tuple[str, ...]) -> str:
    return "-".join(part for part in parts[:4] if part != "*")


def _dictionary(cache: Path) -> Path:
    return next(conda_data(cache, "sudachidict-core", DICTIONARY_VERSION).rglob("system.dic"))
