"""Turns a parse into the document that later agents get."""

import re
from bisect import bisect_right

import agents.chains.reading
import agents.credibility.reading
import agents.depth.reading
import agents.novelty.reading
import agents.opinion.reading
import agents.polarization.reading
import agents.stories.reading
from agents.config import Config
from agents.parsed import Parsed, ParsedPost, Span
from agents.records.documents import Document, Readings, Sentence

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")
_NOT_NAMES = frozenset(("CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"))


def document_of(parsed: ParsedPost, arrived: float, config: Config) -> Document:
    post, readings = parsed.post, _readings(parsed, config)
    sentences = _sentences(parsed.body, parsed.body.sentences)
    if style := readings.credibility:
        for sentence, opinion, bias in zip(sentences, style.opinions, style.biases, strict=True):
            sentence.opinion, sentence.bias = opinion, bias
    title = parsed.title
    return Document(
        kind=post.kind,
        ref=post.ref,
        time=post.time,
        arrived=arrived,
        dated=post.dated,
        lang=parsed.body.lang,
        url=post.url,
        story=post.story,
        subject=post.subject,
        author=post.author,
        alias=post.alias,
        repost_of=post.repost_of,
        links=post.links,
        backfill=post.backfill,
        title=_sentences(title, [Span(0, len(title.words))])[0] if title and title.words else None,
        sentences=sentences,
        readings=readings,
    )


def _readings(parsed: ParsedPost, config: Config) -> Readings:
    if parsed.reference:
        return Readings(depth=agents.depth.reading.read(parsed, config))
    return Readings(
        stories=agents.stories.reading.read(parsed, config),
        novelty=agents.novelty.reading.read(parsed, config),
        chains=agents.chains.reading.read(parsed, config),
        credibility=agents.credibility.reading.read(parsed, config),
        polarization=agents.polarization.reading.read(parsed, config),
        opinion=agents.opinion.reading.read(parsed, config),
        depth=agents.depth.reading.read(parsed, config),
    )


def _sentences(parsed: Parsed, spans: list[Span]) -> list[Sentence]:
    breaks = [match.start() for match in _BLANK_LINE.finditer(parsed.text)]
    sentences = [
        Sentence(
            parsed.quote(span), parsed.terms(span), paragraph=bisect_right(breaks, parsed.starts[span.start])
        )
        for span in spans
    ]
    firsts = [span.start for span in spans]
    for entity in parsed.entities:
        if entity.label not in _NOT_NAMES:
            sentences[bisect_right(firsts, entity.start) - 1].entities.append(parsed.quote(entity))
    return sentences
