"""Scores each sentence of a document for relevance and novelty."""

from collections.abc import Collection
from dataclasses import dataclass

from agents.novelty.adaptation import Adapters
from agents.novelty.claims import Claim, keys_of
from agents.novelty.features import Comparison, RelevanceFeatures, compare, situate
from agents.novelty.memory import Memory
from agents.novelty.model import THRESHOLD, Models, sigmoid
from agents.records.documents import Document
from agents.watches.records import StandingQuery
from agents.watches.words import WORD

CHANGE_NOVELTY = 0.6  # a changed figure or a denial is new, however familiar its words


@dataclass(slots=True)
class Verdict:
    index: int
    claim: Claim
    situation: RelevanceFeatures
    comparison: Comparison
    relevance: float
    novelty: float

    @property
    def relevant(self) -> bool:
        return self.relevance >= THRESHOLD

    @property
    def news(self) -> bool:
        return self.relevant and self.novelty >= THRESHOLD


def topic_of(document: Document, query: StandingQuery | None, story_title: str) -> frozenset[str]:
    """The stems that say what is relevant: a watch's, or else the story's and the article's headlines."""
    if query and query.terms:
        return frozenset(keys_of(query.terms, document.lang))
    own = (document.title or document.sentences[0]).terms
    return frozenset(keys_of([*own, *WORD.findall(story_title.lower())], document.lang))


def judge(
    document: Document,
    memory: Memory,
    topic: frozenset[str],
    models: Models,
    *,
    skip: Collection[int] = (),
    adapters: Adapters | None = None,
    remember: bool = True,
) -> list[Verdict]:
    """Each sentence is judged against all before it, and joins `memory` if `remember` is set."""
    assert document.readings.novelty
    earlier = (1 << len(memory.sentences)) - 1
    verdicts: list[Verdict] = []
    context = 0.0
    for index, (sentence, shape) in enumerate(
        zip(document.sentences, document.readings.novelty.shapes, strict=True)
    ):
        if index in skip:
            continue
        claim = Claim.of(sentence, shape, document.lang)
        situation, comparison = situate(claim, memory, topic, context), compare(claim, memory, earlier)
        relevant, novel = models.relevance.logit(situation), models.novelty.logit(comparison.features)
        if adapters:
            relevant += adapters.relevant.shift(claim.stems)
            novel += adapters.novel.shift(claim.stems)
        novelty = 0.0 if comparison.repeat else max(sigmoid(novel), CHANGE_NOVELTY * bool(comparison.change))
        verdict = Verdict(index, claim, situation, comparison, round(sigmoid(relevant), 3), round(novelty, 3))
        verdicts.append(verdict)
        context = max(situation.topic, 0.8 * context)
        if remember:
            memory.add(claim.keys, verdict.relevant)
    return verdicts
