"""Builds a story's timeline: the importance of each day, and the sentence that best describes it."""

import math
from collections import Counter, defaultdict

from agents.chains.profiles import Profile
from agents.chains.records import FEATURES
from agents.chains.tables import Calendar, DayCounts, KeySentence
from agents.core.documents import Sentence
from agents.core.events import DocumentAdded
from agents.core.identity import DAY

MAX_DAYS = 730
MAX_SENTENCE_CHARACTERS = 400
LEAD_SENTENCES = 3
SPARE_SENTENCES = 3  # kept for each day, in case the best is forgotten or serves another day

# Mentioning a day counts for more than being published on it, and giving its date counts for most.
NAMED_WEIGHT, DATED_WEIGHT = 2, 4


def weight(tally: DayCounts) -> int:
    return tally.published + NAMED_WEIGHT * tally.named + DATED_WEIGHT * tally.dated


def importances(calendar: Calendar) -> dict[int, float]:
    """Each day's importance from 0 to 1, in date order, up to the day of the story's latest article."""
    last = max((day for day, tally in calendar.items() if tally.published), default=-math.inf)
    weights = {day: weight(calendar[day]) for day in sorted(calendar) if day <= last}
    most = max(weights.values(), default=1)
    return {day: value / most for day, value in weights.items()}


def surplus_days(calendar: Calendar) -> list[int]:
    """The days to drop from a full calendar: the least important, except that the latest quarter stays."""
    if len(calendar) <= MAX_DAYS:
        return []
    older = sorted(calendar)[: -MAX_DAYS // 4]
    return sorted(older, key=lambda day: weight(calendar[day]))[: len(calendar) - MAX_DAYS]


def contribution(
    event: DocumentAdded, profile: Profile, story_words: Counter[str]
) -> dict[int, tuple[DayCounts, KeySentence]]:
    """An article's counts and its best sentence, for the day of publication and each day that it mentions.

    `story_words` says how many of the story's latest articles contain each word.
    """
    document = event.document
    content = dict(event.content()) or dict(enumerate(document.sentences))
    if not content:
        return {}
    today = document.time // DAY
    tallies: defaultdict[int, DayCounts] = defaultdict(DayCounts, {today: DayCounts(published=1)})
    days_of: defaultdict[int, set[int]] = defaultdict(set)
    for mention in features.dates if (features := FEATURES.of(document)) else ():
        if mention.sentence in content:
            days_of[mention.sentence].add(mention.day)
            if mention.explicit:
                tallies[mention.day].dated = 1
            else:
                tallies[mention.day].named = 1

    most = max(story_words.values(), default=1)
    salience = {word: story_words[word] / most for word in profile.words}
    best: dict[int, KeySentence] = {}
    for place, (index, sentence) in enumerate(content.items()):
        days = days_of.get(index)
        if not days and place >= LEAD_SENTENCES:
            continue
        score = _sentence_score(sentence, place, salience) * (1 / len(days) if days else 0.6)
        candidates = dict.fromkeys(days or (today,), score)
        if place == 0:
            candidates.setdefault(today, score / 10)  # about another day, but a day must have some sentence
        for day, value in candidates.items():
            if day not in best or value > best[day].score:
                best[day] = KeySentence(shortened(sentence.text), document.ref, round(value, 4))
    return {day: (tally, best[day]) for day, tally in tallies.items()}


def _sentence_score(sentence: Sentence, place: int, salience: dict[str, float]) -> float:
    """High for an early, complete, factual sentence that uses the story's common words."""
    terms = dict.fromkeys(sentence.terms)
    central = sum(salience.get(term, 0) for term in terms) / math.sqrt(max(len(terms), 12))
    score = (0.1 + central) / (1 + place) ** 0.25 * (1 - (sentence.opinion or 0) / 2)
    if len(sentence.text) > MAX_SENTENCE_CHARACTERS or not sentence.text.endswith((".", "。")):
        score /= 2
    return float(score)


def shortened(text: str, limit: int = MAX_SENTENCE_CHARACTERS) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
