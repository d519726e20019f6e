"""How much each sentence of an article matters, as news and as a line of the summary."""

import re
from dataclasses import dataclass

from agents.novelty import records as is_
from agents.novelty.article import Article
from agents.novelty.scoring import ScoredSentence

FACTUAL = 0.3  # opinion up to this costs a sentence nothing
REPORTAGE = 0.1  # likewise an article's mean: wire reports have 0.06, and opinion pages 0.4
OLD = 0.2  # a sentence with less novelty is skipped by a reader, so it pushes no other down the page
BRIEF = 6  # sentences that are not old; so few are read whole, whatever the headline
COLUMN = 5  # sentences; the mean opinion of fewer says little about their article
MAJOR = 0.8  # the importance at which a change is major
TURNING = 1.5  # such a change outweighs wordier lines of the summary
# Markup, or a first word in lower case, which shows that the sentence has lost its start.
_BROKEN = re.compile(r"[=|<>\\{}]|&\w+;| / |http|\.\.\.|…|^[a-z]+\b")
_REPORTS = is_.PAST | is_.ATTRIBUTED


@dataclass(slots=True)
class RatedSentence:
    scored: ScoredSentence
    stands_alone: bool
    importance: float  # as news
    quality: float  # as a line of the summary


def weigh(article: Article, sentences: list[ScoredSentence], watched: bool) -> list[RatedSentence]:
    """Rates the sentences that could be quoted. A sentence that was not scored does not count as old."""
    brief = len(article) - sum(scored.novelty < OLD for scored in sentences) <= BRIEF
    headline = frozenset(() if brief else article.headline)
    commentary = article.opinion - REPORTAGE if len(article) >= COLUMN else 0.0
    weighed, skipped, depths = [], 0, article.depths
    for scored in sentences:
        claim = scored.claim
        traits = claim.shape.traits | article.excused
        if scored.relevant and scored.novelty and claim.quotable:
            prominence = _prominence(scored, depths[scored.place] - skipped, headline, watched)
            factual = 1 - max(0.0, (claim.sentence.opinion or 0) - FACTUAL, commentary)
            alone = is_.stands_alone(traits)
            form = 1 if alone else 0.8 if is_.could_be_news(traits) else 0.5
            form *= 0.8 if traits & is_.BACKGROUND else 1
            form *= 1 if traits & _REPORTS or claim.shape.figures else 0.92
            importance = (0.25 + 0.75 * prominence) * (0.9 + 0.1 * scored.relevance) * factual * form
            quality = scored.relevance * (0.5 + 0.5 * prominence) * factual * (1 if alone else 0.3)
            # A run of headlines or a page's menu has many words, and so would seem to say much.
            quality *= max(0.1, 1 - claim.form.capitals) * (0.3 if _BROKEN.search(claim.sentence.text) else 1)
            quality *= TURNING if scored.comparison.change and importance >= MAJOR else 1
            weighed.append(RatedSentence(scored, alone, round(importance, 3), round(quality, 3)))
        if not headline and scored.novelty < OLD:
            skipped += depths[scored.place + 1] - depths[scored.place]
    return weighed


def _prominence(scored: ScoredSentence, place: int, headline: frozenset[str], watched: bool) -> float:
    """Reporters put the news first, and editors put it in the headline."""
    position: float = 1 / (1 + place / 3)
    if headline:
        echo = min(1.0, len(headline.intersection(scored.claim.stems)) / max(3, 0.7 * len(headline)))
        value: float = 0.55 * position + 0.45 * echo * position**0.25
    else:
        value = position**0.6
    if watched:  # what bears on the query matters wherever it stands, and the rest matters less
        topic, context = scored.topicality.topic, scored.topicality.context
        value = max(value * (0.4 + 0.6 * max(topic, context)), 0.85 * topic**2)
    return 0.5 + 0.5 * value if scored.comparison.revises else value
