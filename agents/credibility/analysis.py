"""Credibility: how opinionated and how loaded each source's writing is."""

from dataclasses import dataclass

from agents.core.analysis import Analysis, single_partition
from agents.core.documents import Document, Sentence
from agents.core.events import DocumentAdded, Event
from agents.core.settings import CommonConfig, setting
from agents.credibility.records import FEATURES, trim
from agents.credibility.source_queries import compare_sources, source, sources
from agents.credibility.tables import ARTICLES, PHRASES, SOURCES


@dataclass(frozen=True, kw_only=True)
class CredibilityConfig(CommonConfig):
    credibility_window: int = setting(
        100, "A source's latest articles that make up its recent statistics", least=40, most=1_000
    )
    credibility_min_articles: int = setting(
        20, "A source with fewer measured articles is uncertain, and is not ranked", least=2
    )
    credibility_min_shift: float = setting(
        0.1, "The least change in a source's mean opinion or bias that raises an alert", least=0, most=1
    )
    credibility_phrases: int = setting(100_000, "Phrases and modifiers counted for SO-PMI", least=100)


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
    text_only=True,
    select=select,
    key=single_partition,  # since the counts of SO-PMI span all sources
    annotate=annotate,
    trim=trim,
    kinds=("article",),
    alert_kinds=["credibility"],
    cost=2,
    tables=[ARTICLES, SOURCES, PHRASES],
    queries=[sources, source, compare_sources],
    config=CredibilityConfig,
)
