"""A story's days: how much each matters, and the sentence that best tells it."""

import math
from collections import Counter, defaultdict

from agents.chains.profiles import Profile
from agents.chains.records import FEATURES
from agents.chains.tables import Calendar, KeySentence, Tally
from agents.core.documents import Sentence
from agents.core.events import DocumentAdded
from agents.core.identity import DAY

MAX_DAYS = 730
MAX_SENTENCE_CHARACTERS = 400
LEAD_SENTENCES = 3
SPARE_SENTENCES = 3  # kept for each day, in case the best is forgotten or serves another day

# An article about a day says more for it than one that merely appeared on it, and most if it gives the date.
NAMED_WEIGHT, DATED_WEIGHT = 2, 4


def weight(tally: Tally) -> int:
    return tally.published + NAMED_WEIGHT * tally.named + DATED_WEIGHT * tally.dated


def importances(calendar: Calendar) -> dict[int, float]:
    """From 0 to 1, in date order. Days after the story's latest article have yet to happen."""
    last = max((day for day, tally in calendar.items() if tally.published), default=-math.inf)
    weights = {day: weight(calendar[day]) for day in sorted(calendar) if day <= last}
    most = max(weights.values(), default=1)
    return {day: value / most for day, value in weights.items()}


def surplus_days(calendar: Calendar) -> list[int]:
    """The slightest of the older days, so that a new day has time to gather weight."""
    if len(calendar) <= MAX_DAYS:
        return []
    older = sorted(calendar)[: -MAX_DAYS // 4]
    return sorted(older, key=lambda day: weight(calendar[day]))[: len(calendar) - MAX_DAYS]


def contribution(
    event: DocumentAdded, profile: Profile, theme: Counter[str]
) -> dict[int, tuple[Tally, KeySentence]]:
    """For each day that an article bears on, what it counts for and its best sentence.

    `theme` counts the story's latest articles that hold each word.
    """
    document = event.document
    content = dict(event.content()) or dict(enumerate(document.sentences))
    if not content:
        return {}
    today = document.time // DAY
    tallies: defaultdict[int, Tally] = defaultdict(Tally, {today: Tally(published=1)})
    days_of: defaultdict[int, set[int]] = defaultdict(set)
    for mention in features.dates if (features := FEATURES.of(document)) else ():
        if mention.sentence in content:
            days_of[mention.sentence].add(mention.day)
            if mention.explicit:
                tallies[mention.day].dated = 1
            else:
                tallies[mention.day].named = 1

    most = max(theme.values(), default=1)
    salience = {word: theme[word] / most for word in profile.words}
    best: dict[int, KeySentence] = {}
    for place, (index, sentence) in enumerate(content.items()):
        days = days_of.get(index)
        if not days and place >= LEAD_SENTENCES:
            continue
        score = _telling(sentence, place, salience) * (1 / len(days) if days else 0.6)
        offers = dict.fromkeys(days or (today,), score)
        if place == 0:
            offers.setdefault(today, score / 10)  # about another day, but a day must have some sentence
        for day, offer in offers.items():
            if day not in best or offer > best[day].score:
                best[day] = KeySentence(shortened(sentence.text), document.ref, round(offer, 4))
    return {day: (tally, best[day]) for day, tally in tallies.items()}


def _telling(sentence: Sentence, place: int, salience: dict[str, float]) -> float:
    """High for an early, whole, factual sentence in the story's own words."""
    terms = dict.fromkeys(sentence.terms)
    central = sum(salience.get(term, 0) for term in terms) / math.sqrt(max(len(terms), 12))
    score = (0.1 + central) / (1 + place) ** 0.25 * (1 - (sentence.opinion or 0) / 2)
    if len(sentence.text) > MAX_SENTENCE_CHARACTERS or not sentence.text.endswith((".", "。")):
        score /= 2
    return float(score)


def shortened(text: str, limit: int = MAX_SENTENCE_CHARACTERS) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"
