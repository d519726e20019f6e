"""Turns a parse into the document that later agents get."""

import logging
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from msgspec import Raw

from agents.core.analysis import Extract, Extractor
from agents.core.documents import Document, Sentence
from agents.core.inputs import ParsedPost
from agents.intake import languages
from agents.intake.config import IntakeConfig
from agents.parsed import Parsed, Span
from agents.text.encoder import encoder, packed
from agents.text.lead import shared_opening
from agents.text.multilingual import multilingual_encoder, opening_of
from stream.codec import encode
from stream.errors import Rejection, UserError

log = logging.getLogger(__name__)
OnFailure = Callable[[str, str], None]  # takes an analysis's name and the reason
SharedFeatures = dict[Extract, Raw | None]  # the results of `text_only` extractors

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")
_NOT_NAMES = frozenset(("CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"))


@dataclass(eq=False)
class Extraction:
    """A parse on its way to a document."""

    parsed: ParsedPost
    shared: SharedFeatures = field(default_factory=dict)  # with the other posts that have this text
    arrived: float = 0
    document: Document | None = None  # set by `extract_all`
    failures: list[tuple[Extractor, str]] = field(default_factory=list)

    def result(self, on_failure: OnFailure | None = None) -> Document:
        """The document, after a call of `on_failure` for each extractor that failed.

        The whole document is rejected if there is no `on_failure`, or that extractor is essential.
        """
        for extractor, reason in self.failures:
            if on_failure is None or extractor.essential:
                raise Rejection(reason)
            on_failure(extractor.name, reason)
        assert self.document
        return self.document


def document_of(
    parsed: ParsedPost,
    arrived: float,
    config: IntakeConfig,
    extractors: Sequence[Extractor],
    on_failure: OnFailure | None = None,
) -> Document:
    """Run each extractor on one parse. See `Extraction.result` for what happens when one fails."""
    extraction = Extraction(parsed, arrived=arrived)
    extract_all([extraction], config, extractors)
    return extraction.result(on_failure)


def extract_all(group: Sequence[Extraction], config: IntakeConfig, extractors: Sequence[Extractor]) -> None:
    """Give each its document.

    Each extractor reads the whole group before the next one starts. Its code and its model then stay in
    the processor's cache, which saves a third of the time on tweets.
    """
    for each in group:
        each.parsed.vector = _vector(each.parsed, config)
    for each in group:
        parsed = each.parsed
        parsed.enabled = _is_enabled(parsed.body.lang, config.cache, config.languages)
        each.document = document = _document(parsed, each.arrived)
        if document.kind == "article" and document.lang != "en" and not parsed.reference:
            document.vector = multilingual_encoder(config.cache).vector(opening_of(document))
        parsed.sentences = document.sentences
    for extractor in extractors:
        for each in group if extractor.extract else ():
            if extractor.reads_references or not each.parsed.reference:
                _add_features(each, extractor, config)


def _add_features(each: Extraction, extractor: Extractor, config: IntakeConfig) -> None:
    assert each.document
    # After a failure the sentences may lack another analysis's scores, so the result is this post's alone.
    results = each.shared if extractor.text_only and not each.failures else {}
    try:
        if (extract := extractor.function()) not in results:
            found = extract(each.parsed, config)
            results[extract] = None if found is None else Raw(encode(found))
        if (features := results[extract]) is not None:
            each.document.features[extractor.name] = features
            if extractor.annotate:
                extractor.annotate(each.document)
    except (UserError, MemoryError):
        raise  # such as a missing model, which is no fault of this document's
    except Exception as error:
        log.exception("%s raised on a document", extractor.name)
        each.document.features.pop(extractor.name, None)
        reason = f"{extractor.name} could not read it: {type(error).__name__}: {error}"
        each.failures.append((extractor, reason))


@cache
def _is_enabled(lang: str, folder: Path, named: tuple[str, ...]) -> bool:
    """Each language is looked up at its first document, so one that was enabled after start-up counts."""
    return lang in languages.enabled(IntakeConfig(cache=folder, languages=named))


def _vector(parsed: ParsedPost, config: IntakeConfig) -> bytes:
    """The encoder knows only English, and is too slow to run on every tweet."""
    body = parsed.body
    if parsed.post.kind != "article" or parsed.reference or body.lang != "en" or not any(body.tags):
        return b""
    return packed(encoder(config.cache).encode(shared_opening(parsed).gist)) if body.sentences else b""


def _document(parsed: ParsedPost, arrived: float) -> Document:
    post, sentences = parsed.post, _sentences(parsed.body, parsed.body.sentences)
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
        reply_to=post.reply_to,
        links=post.links,
        backfill=post.backfill,
        title=_sentences(title, [Span(0, len(title.words))])[0] if title and title.words else None,
        sentences=sentences,
        vector=parsed.vector,
        features={},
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
