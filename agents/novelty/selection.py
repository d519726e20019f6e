"""Chooses the sentences of an article that a watch judges.

An article may match hundreds of watches, most of them in passing. A sentence far from a watch's words
could never be important enough for its alerts, so the watch neither scores nor remembers it.
"""

from collections import Counter
from collections.abc import Callable
from math import inf, log

from agents.novelty import english
from agents.novelty import records as is_
from agents.novelty.adaptation import Adapters
from agents.novelty.article import Article
from agents.novelty.features import About
from agents.novelty.judge import ANCHOR

OPENING = 3  # sentences of prose, which are prominent enough to need only a hint of the topic
MAX_SELECTED = 30
TAUGHT = 0.2  # in log odds: this much from feedback makes a sentence worth judging
MAX_SKIPPED = 100  # articles; about as far as a story's memory of words reaches
# A stem is familiar once the skipped text would be expected to hold it this many times. The value gives
# as many alerts as judging every sentence does.
MET = 0.25


def select_for_watch(article: Article, about: About, adapters: Adapters | None) -> list[int]:
    """Their places, in order."""
    named = Counter(place for stem in about.stems for place in article.having(stem))
    enough = min(ANCHOR * about.needed, max(named.values(), default=0))
    chosen = {place for place, count in named.items() if count >= enough}
    chosen.update([place + 1 for place in chosen if _continues(article, place + 1)])
    hinted = 0 if not named or not about.stems.isdisjoint(article.headline) else min(named)
    for place in range(hinted, len(article)):
        if article.depths[place] >= OPENING:
            break
        chosen.add(place)
    if adapters:
        chosen.update(
            place for place, stems in enumerate(article.stems) if adapters.relevant.shift(stems) > TAUGHT
        )
    return sorted(chosen)[:MAX_SELECTED]


def familiar_from(skipped: float, article: Article) -> Callable[[str], bool] | None:
    """Whether a stem is so common that the watch would have met it in the text that it has skipped.

    Without this, everyday words would stay new to a watch for far longer than to a story.
    """
    if skipped < 1:
        return None
    limit, idf = log(min(skipped, MAX_SKIPPED) / MET), article.idf.get
    return lambda stem: idf(stem, inf) <= limit


def _continues(article: Article, place: int) -> bool:
    """It leans on the sentence before it, or gives a denial or a toll."""
    if place == len(article):
        return False
    shape = article.shapes[place]
    return bool(shape.traits & is_.LEANS or shape.denied) or any(
        f.unit in english.TOLLS for f in shape.figures
    )
