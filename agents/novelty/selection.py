"""Chooses the sentences of an article that a watch judges.

An article may match hundreds of watches, most of them in passing. A sentence far from a watch's words
could never be important enough for its alerts, so the watch neither scores nor remembers it.
"""

from collections import Counter
from collections.abc import Callable
from itertools import takewhile
from math import log

from agents.novelty import records as is_
from agents.novelty.adaptation import Adapters
from agents.novelty.article import Article
from agents.novelty.scoring import ANCHOR
from agents.novelty.sentence_features import TopicStems
from agents.text.figures import TOLLS

OPENING = 3  # sentences of prose, which are prominent enough to need only a hint of the topic
MAX_SELECTED = 30
TAUGHT = 0.2  # in log odds: this much from feedback makes a sentence worth judging
MAX_SKIPPED = 100  # articles; about as far as a story's memory of words reaches
# A stem is familiar once the skipped text would be expected to hold it this many times. The value gives
# as many alerts as judging every sentence does.
MET = 0.25


def select_for_watch(article: Article, about: TopicStems, adapters: Adapters | None) -> list[int]:
    """The places of the sentences that the watch should judge, in order."""
    named = Counter(place for stem in about.stems for place in article.having(stem))
    enough = min(ANCHOR * about.needed, max(named.values(), default=0))
    naming = [place for place, count in named.items() if count >= enough]
    hinted = 0 if not named or not about.stems.isdisjoint(article.headline) else min(named)
    opening = takewhile(lambda place: article.depths[place] < OPENING, range(hinted, len(article)))
    shapes, excused = article.shapes, article.excused
    chosen = {place for place in (*naming, *opening) if is_.could_be_news(shapes[place].traits | excused)}
    near = (place + step for place in naming for step in (0, 1) if place + step < len(article))
    chosen = (chosen or set(naming)).union(place for place in near if _may_revise(shapes[place]))
    if adapters:
        taught = adapters.relevant.shift
        chosen.update(place for place in range(len(article)) if taught(article.claim(place).stems) > TAUGHT)
    return sorted(chosen)[:MAX_SELECTED]


def familiar_from(skipped: float, article: Article) -> Callable[[str], bool] | None:
    """Whether a stem is so common that the watch would have met it in the text that it has skipped.

    Without this, everyday words would stay new to a watch for far longer than to a story.
    """
    if skipped < 1:
        return None
    limit, idf = log(min(skipped, MAX_SKIPPED) / MET), article.idf
    return lambda stem: idf[stem] <= limit


def _may_revise(shape: is_.Shape) -> bool:
    """A denial or a toll overrules an earlier sentence, even where it does not name the topic again."""
    return bool(shape.denied) or any(figure.unit in TOLLS for figure in shape.figures)
