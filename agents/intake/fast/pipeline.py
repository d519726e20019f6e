"""Puts the parts together: texts in, `Parsed` out."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from spacy.language import Language as Nlp

from agents.intake.fast.architecture import CLASSIFIERS, components_of
from agents.intake.fast.batch import Batch, Tokenized, tokenized
from agents.intake.fast.encoder import Encoder, classifier, ranges
from agents.intake.fast.lexicon import Lexicon
from agents.intake.fast.parser import Parser, tree_starts
from agents.intake.fast.recognizer import Recognizer
from agents.intake.fast.tagging import Tagging
from agents.intake.languages.language import Language
from agents.intake.sentences import set_sentences, tidied
from agents.parsed import Parsed, Span

BATCH_TOKENS = 30_000


class FastPipeline:
    """Runs whichever components `nlp` has, even none. Raises `OtherArchitecture` if it cannot."""

    def __init__(self, nlp: Nlp, language: Language) -> None:
        components = components_of(nlp)
        self._language = language
        self._lexicon = Lexicon(nlp.vocab, language.splitter(nlp))
        self._parser = self._recognizer = None
        if "parser" in components:
            self._parser = Parser(components["parser"], ranges(components["tok2vec"].model))
        self._sentences_by_parser = bool(self._parser) and language.parser_finds_sentences
        self._deps = self._parser.labels if self._parser else [""]
        self._tagging = Tagging(components, self._deps, self._lexicon, language)
        heads = {name: classifier(components[name].model) for name in CLASSIFIERS if name in components}
        if self._parser:
            heads["parser"] = self._parser.chooser.head
        self._head_names = list(heads)
        self._encoders = {}
        if heads:
            self._encoders["syntax"] = Encoder(components["tok2vec"].model, list(heads.values()))
        if "ner" in components:
            model = components["ner"].model.get_ref("tok2vec").layers[0]
            self._recognizer = Recognizer(components["ner"], ranges(model))
            self._encoders["names"] = Encoder(model, [self._recognizer.chooser.head])
        self._lexicon.keep_attributes(c for e in self._encoders.values() for c in e.embeddings.columns)

    @property
    def remembered(self) -> int:
        """How many things it has cached."""
        return len(self._lexicon) + len(self._tagging)

    def parse(self, texts: Sequence[str], *, find_entities: bool) -> list[Parsed]:
        """Each text has something besides white space."""
        results = []
        for group in self._groups(texts):
            for words in self._lexicon.new_words() if self._encoders else ():
                for encoder in self._encoders.values():
                    encoder.embeddings.learn(words)
            batch = Batch(group, padding=max((e.reach for e in self._encoders.values()), default=0))
            parses = list(self._syntax(group, batch))
            if find_entities and self._recognizer:
                self._add_entities(self._recognizer, parses, batch)
            results += parses
        return results

    def _groups(self, texts: Sequence[str]) -> Iterator[list[Tokenized]]:
        group, size = [], 0
        for text in texts:
            group.append(tokenized(text, self._lexicon, for_parser=self._sentences_by_parser))
            size += len(group[-1].words)
            if size >= BATCH_TOKENS:
                yield group
                group, size = [], 0
        if group:
            yield group

    def _syntax(self, texts: list[Tokenized], batch: Batch) -> Iterator[Parsed]:
        encoded = self._encoders["syntax"].encode(batch.words, batch.spaced) if self._head_names else []
        outputs = dict(zip(self._head_names, encoded, strict=True))
        heads, labels = np.zeros((2, len(batch.words)), np.int64)
        if self._parser:
            heads, labels = self._parser.parse(outputs["parser"], batch)
        guesses = self._tagging.guesses(batch.words, outputs | {"parser": labels})
        starts_sentence = np.zeros(len(heads), bool)
        starts_sentence[tree_starts(heads) if self._sentences_by_parser else batch.firsts] = True
        places = batch.places()
        for text, (start, end) in zip(texts, pairwise(batch.offsets), strict=True):
            rows = batch.rows[start:end]
            tags, pos, lemmas, stop, _, _ = zip(*self._tagging.entries(guesses[rows].tolist()), strict=True)
            parsed = Parsed(
                text=text.text,
                lang=self._language.code,
                words=text.words,
                starts=text.starts,
                lemmas=list(lemmas),
                stop=list(stop),
                pos=list(pos),
                tags=list(tags),
                heads=places[heads[rows]].tolist(),
                deps=list(map(self._deps.__getitem__, labels[rows].tolist())),
                sentences=[],
                entities=[],
            )
            firsts = starts_sentence[rows].nonzero()[0].tolist()
            set_sentences(parsed, tidied(parsed, firsts, fixed=set(text.firsts)))
            yield parsed

    def _add_entities(self, recognizer: Recognizer, parses: list[Parsed], batch: Batch) -> None:
        placed = zip(parses, batch.offsets, strict=False)
        is_last = np.zeros(len(batch.words), bool)
        is_last[batch.rows[[offset + s.end - 1 for parsed, offset in placed for s in parsed.sentences]]] = (
            True
        )
        [vectors] = self._encoders["names"].encode(batch.words, batch.spaced)
        found = recognizer.recognize(vectors, batch.words, batch.rows, is_last)
        tokens = batch.rows.searchsorted([first for first, _, _ in found]).tolist()
        text = 0
        for token, (first, last, label) in zip(tokens, found, strict=True):
            while token >= batch.offsets[text + 1]:
                text += 1
            start = token - batch.offsets[text]
            parses[text].entities.append(Span(start, start + last + 1 - first, label))
        for parsed in parses:
            parsed.entities = self._language.names(parsed)
