"""Turns a parse into the document that later agents get."""

import logging
import re
from bisect import bisect_right
from collections.abc import Callable
from typing import Any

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
from stream.errors import Rejection, UserError

log = logging.getLogger(__name__)
OnFailure = Callable[[str, str], None]  # takes an analysis's name and the reason

_ANALYSES = {
    "stories": agents.stories.reading,
    "novelty": agents.novelty.reading,
    "chains": agents.chains.reading,
    "credibility": agents.credibility.reading,
    "polarization": agents.polarization.reading,
    "opinion": agents.opinion.reading,
    "depth": agents.depth.reading,
}
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")
_NOT_NAMES = frozenset(("CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"))


def document_of(
    parsed: ParsedPost, arrived: float, config: Config, on_failure: OnFailure | None = None
) -> Document:
    """An analysis that fails gives no reading, and `on_failure` is told. Without it, that is a rejection."""
    post, readings = parsed.post, _readings(parsed, config, on_failure)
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


def _readings(parsed: ParsedPost, config: Config, on_failure: OnFailure | None) -> Readings:
    readings: dict[str, Any] = {}
    for name in ("depth",) if parsed.reference else _ANALYSES:
        try:
            readings[name] = _ANALYSES[name].read(parsed, config)
        except (UserError, MemoryError):
            raise  # such as a missing model, which is no fault of this document's
        except Exception as error:
            log.exception("%s raised on a document", name)
            reason = f"{name} could not read it: {type(error).__name__}: {error}"
            if on_failure is None or name == "stories":  # without a story, no analysis would get it
                raise Rejection(reason) from error
            on_failure(name, reason)
    return Readings(**readings)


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
