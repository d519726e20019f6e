"""Counts a story's articles by day, and finds the sentences that recall earlier days.

The days that later articles cite by date are a timeline's important ones.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from agents.chains.records import FEATURES
from agents.chains.tables import Calendar, DayCounts, KeySentence
from agents.core.events import DocumentAdded
from agents.core.identity import DAY

MAX_DAYS = 730
MAX_SENTENCE_CHARACTERS = 400
SPARE_SENTENCES = 3  # kept for each day, in case the best is forgotten or serves another day


def weight(tally: DayCounts) -> int:
    return tally.published + tally.named + tally.dated


def surplus_days(calendar: Calendar) -> list[int]:
    """The days to drop from a full calendar: the least counted, except that the latest quarter stays."""
    if len(calendar) <= MAX_DAYS:
        return []
    older = sorted(calendar)[: -MAX_DAYS // 4]
    return sorted(older, key=lambda day: weight(calendar[day]))[: len(calendar) - MAX_DAYS]


def contribution(event: DocumentAdded, words: Iterable[str]) -> tuple[Calendar, dict[int, KeySentence]]:
    """An article's counts for each day, and its best sentence for each day that it recalls.

    `words` has each word once for each of the story's latest articles that contains it. The best sentence is
    the one whose words are the commonest on average.
    """
    document, content = event.document, dict(event.content())
    mentions = features.dates if (features := FEATURES.of(document)) else []
    story_words = Counter(words if any(mention.recalls for mention in mentions) else ())
    today, most = document.time // DAY, max(story_words.values(), default=1)
    tallies: defaultdict[int, DayCounts] = defaultdict(DayCounts, {today: DayCounts(published=1)})
    best: dict[int, KeySentence] = {}
    for mention in mentions:
        if sentence := content.get(mention.sentence):
            tally, terms = tallies[mention.day], set(sentence.terms) if mention.recalls else ()
            tally.dated |= mention.explicit and mention.day < today
            tally.named = 1 - tally.dated
            score = sum(story_words[term] for term in terms) / most / max(len(terms), 12)
            if mention.recalls and (mention.day not in best or score > best[mention.day].score):
                best[mention.day] = KeySentence(sentence.text, document.ref, round(score, 4))
    return tallies, best


def shortened(text: str, limit: int = MAX_SENTENCE_CHARACTERS) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
