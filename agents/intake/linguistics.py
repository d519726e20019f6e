"""From text to `Parsed`."""

import re
from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from agents.downloads import spacy_pipeline
from agents.intake.config import IntakeConfig
from agents.parsed import Parsed, Span


class Text(Struct, frozen=True):
    """A text to analyse."""

    text: str
    lang: str
    # Character offsets and labels that replace entity recognition.
    entities: tuple[tuple[int, int, str], ...] | None = None


class Linguist:
    """Analyses texts. A text's result does not depend on the others in its batch."""

    def __init__(self, config: IntakeConfig) -> None:
        import spacy

        self._nlp = spacy.load(spacy_pipeline(config.cache, "en_core_web_sm"))

    def parse(self, texts: Sequence[Text]) -> list[Parsed]:
        results = []
        for text, doc in zip(texts, self._nlp.pipe((t.text for t in texts), batch_size=8), strict=True):
            tokens = [token for token in doc if not token.is_space]
            index = {token.i: i for i, token in enumerate(tokens)}
            firsts, pending = [], True
            for token in doc:
                pending = pending or bool(token.is_sent_start)
                if token.is_space:
                    pending = pending or bool(re.search(r"\n\s*\n", token.text))
                elif pending:
                    firsts.append(index[token.i])
                    pending = False
            sentences = [Span(a, b) for a, b in zip(firsts, [*firsts[1:], len(tokens)], strict=False)]
            heads = [index.get(token.head.i, i) for i, token in enumerate(tokens)]
            sentence_of = [s for s in sentences for _ in range(s.start, s.end)]
            heads = [h if sentence_of[h] is sentence_of[i] else i for i, h in enumerate(heads)]
            found = (
                doc.ents
                if text.entities is None
                else [doc.char_span(a, b, label, alignment_mode="expand") for a, b, label in text.entities]
            )
            entities = []
            for entity in found:
                inside = [index[token.i] for token in entity or () if not token.is_space]
                if entity and inside:
                    end = min(inside[-1] + 1, sentence_of[inside[0]].end)
                    entities.append(Span(inside[0], end, entity.label_))
            results.append(
                Parsed(
                    text=text.text,
                    lang=text.lang,
                    words=[token.text for token in tokens],
                    starts=[token.idx for token in tokens],
                    lemmas=[token.lemma_.lower() for token in tokens],
                    stop=[token.is_stop for token in tokens],
                    pos=[token.pos_ for token in tokens],
                    tags=[token.tag_ for token in tokens],
                    heads=heads,
                    deps=[token.dep_ for token in tokens],
                    sentences=sentences,
                    entities=entities,
                )
            )
        return results


@cache
def linguist(config: IntakeConfig) -> Linguist:
    """One for each process, since loading takes a second and a few hundred megabytes."""
    return Linguist(config)
