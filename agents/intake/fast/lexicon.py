"""Numbers the words that a pipeline has met, and remembers how each run of characters is tokenized."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from spacy.attrs import intify_attr
from spacy.tokens import Doc
from spacy.vocab import Vocab

from agents.intake.languages.language import LONGEST_CHUNK, Word

WORDS_A_DOC = 1024


class Lexicon:
    def __init__(self, vocab: Vocab, split: Callable[[str], list[Word]]) -> None:
        self._vocab, self._split = vocab, split
        self.words = [Word("", "")]  # word 0 is padding
        self.texts = [""]
        self._numbers: dict[Word, int] = {}
        self._chunks: dict[str, list[int]] = {}
        self._embedded = 1

    def __len__(self) -> int:
        return len(self.words) + len(self._chunks)

    def keep_attributes(self, names: Iterable[str | int]) -> None:
        """spaCy works out some twenty attributes of each new word. Leave it these, and the basic ones."""
        wanted = set(map(intify_attr, (*names, "LANG", "LOWER", "NORM")))
        vocab: Any = self._vocab
        vocab.lex_attr_getters = {key: get for key, get in vocab.lex_attr_getters.items() if key in wanted}

    def number(self, word: Word) -> int:
        number = self._numbers.setdefault(word, len(self.words))
        if number == len(self.words):
            self.words.append(word)
            self.texts.append(word.text)
        return number

    def tokenize(self, text: str) -> list[int]:
        """A tokenizer never looks across white space, so each chunk between spaces is split only once."""
        numbers: list[int] = []
        known = self._chunks.get
        for chunk in text.split():
            numbers += known(chunk) or self._learn(chunk)
        return numbers

    def new_words(self) -> Iterator[Doc]:
        """The words numbered since the last call, in order, as spaCy's tokens."""
        while words := self.words[self._embedded : self._embedded + WORDS_A_DOC]:
            doc = Doc(self._vocab, [word.text for word in words])
            for token, word in zip(doc, words, strict=True):
                if word.norm:
                    token.norm_ = word.norm
            yield doc
            self._embedded += len(words)

    def _learn(self, chunk: str) -> list[int]:
        numbers = [self.number(word) for word in self._split(chunk)]
        if len(chunk) <= LONGEST_CHUNK:
            self._chunks[chunk] = numbers
        return numbers
