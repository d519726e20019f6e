"""Scores each sentence of a document for relevance and novelty."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

from agents.core.documents import Document
from agents.core.watches import WatchTopic
from agents.novelty.adaptation import Adapters
from agents.novelty.article import Article
from agents.novelty.claims import Claim, keys_of
from agents.novelty.memory import Memory
from agents.novelty.model import THRESHOLD, Models
from agents.novelty.sentence_features import (
    Comparison,
    RelevanceVector,
    TopicStems,
    compare,
    relevance_vector,
)
from agents.text.linear import sigmoid
from agents.text.words import WORD

TOPIC_STEMS = 3  # this many stems are enough to name any topic
ANCHOR = 0.6  # a sentence that names this much of the topic teaches what else belongs to it
CONTEXT_DECAY = 0.8  # from one sentence to the next
FRESHNESS_SPAN = 20  # sentences


@dataclass(slots=True)
class ScoredSentence:
    index: int  # in the document
    place: int  # in the `Article`
    claim: Claim
    topicality: RelevanceVector
    comparison: Comparison
    relevance: float
    novelty: float
    unadapted: tuple[float, float]  # the two scores before feedback
    redundant: bool = False  # the story has it in a language that suits the reader as well

    @property
    def relevant(self) -> bool:
        return self.relevance >= THRESHOLD

    @property
    def news(self) -> bool:
        return self.relevant and self.novelty >= THRESHOLD

    def rescore(self, change: Callable[[float], float]) -> None:
        """Applies `change` to the novelty, both with and without feedback."""
        self.novelty = round(change(self.novelty), 4)
        self.unadapted = self.unadapted[0], round(change(self.unadapted[1]), 4)


def topic_of(document: Document, query: WatchTopic | None, story_title: str) -> TopicStems:
    """The stems that say what is relevant: a watch's, or else the story's and the article's headlines."""
    if query and query.terms:
        stems = frozenset(keys_of(query.terms, document.lang))
        return TopicStems(stems, max(1, min(len(stems), query.needed, TOPIC_STEMS)))
    own = (document.title or document.sentences[0]).terms
    stems = frozenset(keys_of([*own, *WORD.findall(story_title.lower())], document.lang))
    return TopicStems(stems, max(1, min(len(own), TOPIC_STEMS)))


def judge(
    article: Article,
    memory: Memory,
    about: TopicStems,
    models: Models,
    adapters: Adapters | None = None,
    places: Sequence[int] | None = None,
    familiar: Callable[[str], bool] | None = None,
    *,
    remember: bool = True,
) -> list[ScoredSentence]:
    """Judges each sentence, or those at `places`, against all before it. `remember` adds it to `memory`."""
    places = range(len(article)) if places is None else places
    earlier = (1 << len(memory.sentences)) - 1
    in_headline = about.stems.intersection(article.headline)
    in_text = about.stems.intersection(chain.from_iterable(article.claim(place).stems for place in places))
    document_topic, context = (
        min(1.0, len(named) / about.needed) for named in (in_headline | in_text, in_headline)
    )
    sentences: list[ScoredSentence] = []
    for place in places:
        claim = article.claim(place)
        context *= CONTEXT_DECAY ** (place - sentences[-1].place - 1 if sentences else place)
        comparison = compare(claim, memory, earlier, familiar)
        topicality = relevance_vector(
            claim, memory, about, comparison.features, place, context, document_topic
        )
        relevant, novel = models.relevance.logit(topicality), models.novelty.logit(comparison.features)
        relevance, novelty = unadapted = _scores(relevant, novel, comparison)
        if adapters:
            relevant += adapters.relevant.shift(claim.stems)
            relevance, novelty = _scores(relevant, novel + adapters.novel.shift(claim.stems), comparison)
        index = article.indexes[place]
        sentences.append(
            ScoredSentence(index, place, claim, topicality, comparison, relevance, novelty, unadapted)
        )
        context = max(topicality.topic, CONTEXT_DECAY * context)
        if remember:
            memory.add(claim.keys, topicality.topic >= ANCHOR)
            if topicality.topic >= ANCHOR:  # off-topic text is always new, so it must not count
                new_share = len(comparison.new) / (len(claim.stems) or 1)
                memory.freshness += (new_share - memory.freshness) / FRESHNESS_SPAN
    return sentences


def _scores(relevant: float, novel: float, comparison: Comparison) -> tuple[float, float]:
    novelty = 0.0 if comparison.repeat else sigmoid(novel)
    if comparison.certain:
        novelty = at_least_novel(novelty)
    return round(sigmoid(relevant), 3), round(novelty, 4)


def at_least_novel(novelty: float) -> float:
    """Lifts a score over the threshold, and keeps the order of the scores that it lifts."""
    return max(novelty, THRESHOLD + novelty / 4)
