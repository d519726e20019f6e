"""Runs a pipeline of any architecture as spaCy runs it."""

from collections.abc import Sequence

from spacy.language import Language as Nlp
from spacy.tokens import Doc

from agents.intake.languages.language import Language
from agents.intake.layout import blocks
from agents.intake.sentences import capped, punctuated, set_sentences, tidied
from agents.parsed import Parsed, Span


class StockPipeline:
    def __init__(self, nlp: Nlp, language: Language) -> None:
        self._nlp, self._language = nlp, language
        self._nlp.max_length = 2**31  # intake has its own limit
        self._strings_at_first = len(nlp.vocab.strings)

    @property
    def remembered(self) -> int:
        return len(self._nlp.vocab.strings) - self._strings_at_first

    def parse(self, texts: Sequence[str], *, find_entities: bool) -> list[Parsed]:
        # One at a time, since spaCy's sums depend a little on the batch.
        return [self._parsed(text, self._nlp(text), find_entities) for text in texts]

    def _parsed(self, text: str, doc: Doc, find_entities: bool) -> Parsed:
        language = self._language
        tokens = [token for token in doc if not token.is_space]
        index = {token.i: i for i, token in enumerate(tokens)}
        has_heads = doc.has_annotation("DEP")
        parsed = Parsed(
            text=text,
            lang=language.code,
            words=[token.text for token in tokens],
            starts=[token.idx for token in tokens],
            lemmas=[language.term(token.text, token.lemma_) for token in tokens],
            stop=[language.is_stop(token.text, token.lemma_) for token in tokens],
            pos=[token.pos_ for token in tokens],
            tags=[token.tag_ for token in tokens],
            heads=[index.get(token.head.i, -1) if has_heads else -1 for token in tokens],
            deps=[token.dep_ for token in tokens],
        )
        for entity in doc.ents if find_entities else ():
            inside = [index[token.i] for token in entity if token.i in index]
            if inside:
                parsed.entities.append(Span(inside[0], inside[-1] + 1, entity.label_))
        block_starts = {block.start for block in blocks(text)}
        fixed = {0, *(i for i, start in enumerate(parsed.starts) if start in block_starts)}
        if doc.has_annotation("SENT_START"):
            firsts = [i for i, token in enumerate(tokens) if token.is_sent_start]
        else:
            firsts = list(punctuated(parsed.words, parsed.starts, only_sure=False))
        set_sentences(parsed, tidied(parsed, capped([*fixed, *firsts], len(tokens)), fixed))
        parsed.entities = language.names(parsed)
        return parsed
