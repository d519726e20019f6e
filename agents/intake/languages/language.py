"""What intake knows of a language. These defaults serve those with no module of their own."""

import importlib.util
import re
import unicodedata
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from agents.core.downloads import spacy_pipeline
from agents.core.extras import require_extra
from agents.intake.languages.unspaced import UNSPACED, unspaced_words
from agents.parsed import Parsed, Span
from agents.text.stems import snowball

if TYPE_CHECKING:
    from spacy.language import Language as Nlp

# spaCy's tokenizer takes quadratic time over a run of characters with no space.
LONGEST_CHUNK = 80
_ROUGH_WORDS = re.compile(r"https?://.{1,2000}|\w{1,80}|(.)\1{0,79}")


class Word(NamedTuple):
    """A token as its tokenizer gives it. Most tokenizers know no tag or lemma."""

    text: str
    norm: str
    tag: str = ""
    lemma: str = ""


class Model(NamedTuple):
    """A spaCy pipeline on conda-forge."""

    name: str
    version: str
    megabytes: int  # to download, with whatever else it needs
    licence: str


class Language:
    name = ""
    model: Model | None = None
    extra = ""  # the optional libraries that the model needs, as pyproject.toml names them
    # The string store lists every word of the training data, in up to 250 MB.
    unused: tuple[str, ...] = ("senter", "strings")
    parser_finds_sentences = True
    # The English pipeline's name for a kind of entity, where it differs; "" drops the entity.
    labels: ClassVar[dict[str, str]] = {"PER": "PERSON", "MISC": "PRODUCT"}

    def __init__(self, code: str) -> None:
        self.code = code

    def check_installed(self) -> None:
        if self.extra:
            require_extra(self.extra, self.name)

    def download(self, cache: Path) -> Path:
        """Fetch all that the model needs, unless that is done, and return the pipeline's folder."""
        assert self.model
        return spacy_pipeline(cache, self.model.name, self.model.version)

    def load(self, cache: Path) -> "Nlp":
        import spacy

        return spacy.load(self.download(cache), exclude=self.unused)

    def blank(self) -> "Nlp":
        """spaCy's tokenizer for the language if that is made of rules alone, or else its neutral one."""
        import spacy

        if self._known_to_spacy:
            config = spacy.util.get_lang_class(self.code).default_config
            if config["nlp"]["tokenizer"]["@tokenizers"] == "spacy.Tokenizer.v1":
                return spacy.blank(self.code)
        return spacy.blank("xx")

    def splitter(self, nlp: "Nlp") -> Callable[[str], list[Word]]:
        """The function that cuts a run of characters with no white space into words."""
        tokenizer = nlp.tokenizer

        def split(chunk: str) -> list[Word]:
            if UNSPACED.search(chunk) and not chunk.startswith("http"):
                return [Word(text, "", lemma=term) for text, term in unspaced_words(chunk)]
            if len(chunk) > LONGEST_CHUNK:
                return [Word(match[0], "") for match in _ROUGH_WORDS.finditer(chunk)]
            return [Word(token.text, token.norm_) for token in tokenizer(chunk)]

        return split

    def lower(self, word: str) -> str:
        return unicodedata.normalize("NFC", word).lower()

    def term(self, word: str, lemma: str) -> str:
        """What stands for the word in comparisons. `lemma` is empty if nothing has given one."""
        lowered = self.lower(lemma.strip() or word)
        if lemma:
            return lowered
        stem = self._stem(lowered)
        return stem if len(stem) > 1 else lowered[:3]  # Snowball takes Turkish "günü" down to "g"

    def is_stop(self, word: str, lemma: str) -> bool:
        return self.lower(word) in self.stop_words

    def names(self, parsed: Parsed) -> list[Span]:
        """The entities that a model found, corrected and under the English pipeline's labels."""
        renamed = (Span(e.start, e.end, self.labels.get(e.label, e.label)) for e in parsed.entities)
        return [entity for entity in renamed if entity.label]

    @cached_property
    def stop_words(self) -> frozenset[str]:
        import spacy

        words = spacy.util.get_lang_class(self.code).Defaults.stop_words if self._known_to_spacy else ()
        return frozenset(map(self.lower, words))

    @cached_property
    def _known_to_spacy(self) -> bool:
        is_code = re.fullmatch("[a-z]{2,3}", self.code)
        return bool(is_code and importlib.util.find_spec(f"spacy.lang.{self.code}"))

    @cached_property
    def _stem(self) -> Callable[[str], str]:
        return snowball(self.code)
