"""Credibility: how opinionated and how loaded each source's writing is."""

from agents.core.analysis import Analysis, single_partition
from agents.core.documents import Document, Sentence
from agents.core.events import DocumentAdded, Event
from agents.credibility.config import CredibilityConfig
from agents.credibility.records import FEATURES


def select(event: Event) -> Event | None:
    if not isinstance(event, DocumentAdded):
        return None
    if event.only_moved:
        return event.cut([], features={})
    # An alert quotes one sentence: the least or the most opinionated.
    scored = sorted((s for _, s in event.content() if s.opinion is not None), key=lambda s: s.opinion or 0)
    return event.cut([Sentence(s.text, opinion=s.opinion) for s in scored[:1] + scored[-1:]])


def annotate(document: Document) -> None:
    if style := FEATURES.of(document):
        for sentence, opinion, bias in zip(document.sentences, style.opinions, style.biases, strict=True):
            sentence.opinion, sentence.bias = opinion, bias


CREDIBILITY = Analysis(
    name="credibility",
    agent="agents.credibility.agent:CredibilityAgent",
    extract="agents.credibility.features:extract",
    select=select,
    key=single_partition,  # since the counts of SO-PMI span all sources
    annotate=annotate,
    kinds=("article",),
    alert_kinds=["credibility"],
    cost=2,
    tables=[],
    queries=[],
    config=CredibilityConfig,
)
