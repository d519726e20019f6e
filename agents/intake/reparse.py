"""The reparse agent: parses a stored document again, for an analysis that was added after it."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise

from agents.core.analysis import Analysis
from agents.core.documents import Document
from agents.core.events import Extracted, Reparse, Reparsed, RoundEnd
from agents.core.inputs import ParsedPost, Post
from agents.core.query import build
from agents.core.topics import ACCEPTED
from agents.intake.config import IntakeConfig
from agents.intake.documents import document_of
from agents.intake.parsing import parse_posts
from agents.intake.sentences import set_sentences
from stream.agent import Agent, Context


class ReparseAgent(Agent[Reparse | RoundEnd]):
    def __init__(self, context: Context, config: IntakeConfig, analyses: Sequence[Analysis]) -> None:
        self._context, self._config, self._analyses = context, config, analyses

    def process(self, record: Reparse | RoundEnd) -> None:
        if isinstance(record, RoundEnd):
            self._context.emit(ACCEPTED, record)
            return
        stored, needed = record.document, set(record.analyses)
        for analysis in reversed(self._analyses):  # each is listed after those that it uses
            if analysis.name in needed:
                needed.update(analysis.uses)
        extractors = [analysis for analysis in self._analyses if analysis.name in needed]
        parsed = _parse(stored, self._config)
        found = document_of(parsed, stored.arrived, self._config, extractors, self._context.report)
        if features := {name: found.features[name] for name in record.analyses if name in found.features}:
            self._context.emit(
                ACCEPTED, Reparsed(stored.ref, record.version, Extracted(features, found.vector))
            )


def _parse(document: Document, config: IntakeConfig) -> ParsedPost:
    """The parse has the stored sentences, since features name them by their indexes."""
    sentences, title = document.sentences, document.title.text if document.title else ""
    gaps = ["\n\n" if a.paragraph != b.paragraph else " " for a, b in pairwise(sentences)]
    pieces = [sentence.text + gap for sentence, gap in zip(sentences, [*gaps, ""], strict=True)]
    text = "".join(pieces)
    post = build(
        Post, document, title=title, text="" if text == title else text, entities=None, cut_off=False
    )
    [parsed] = parse_posts([post], config)
    starts = accumulate(map(len, pieces[:-1]), initial=0)
    set_sentences(parsed.body, [bisect_left(parsed.body.starts, start) for start in starts])
    return parsed
