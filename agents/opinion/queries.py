"""The sentiment of tweets, and its shares in stories."""

from collections.abc import Mapping

from msgspec import UNSET, Struct, UnsetType

from agents.core.identity import iso_time
from agents.core.query import build
from agents.core.state import DocumentRow, State
from agents.opinion.records import FEATURES, strongest
from agents.opinion.shifts import recent_counts, shares
from agents.opinion.tables import LESSONS, TALLIES, VERDICTS, verdict_key

Shares = dict[str, float]  # by sentiment


class SentimentShift(Struct):
    at: str
    towards: str
    before: Shares
    after: Shares


class StorySentiment(Struct):
    voices: int  # authors
    shares: Shares | None
    reach: int  # tweets and reposts
    reach_shares: Shares
    reposts: int
    recent: Shares | UnsetType | None = UNSET  # the latest voices' shares
    shifts: list[SentimentShift] | UnsetType = UNSET


def sentiments(state: State, tweets: Mapping[str, DocumentRow]) -> dict[str, tuple[str, float | None]]:
    """Each tweet's sentiment, and how sure the model is of it. A user's label counts as 1."""
    keys = {key: verdict_key(row.story, key) for key, row in tweets.items()}
    verdicts = state.view.many(VERDICTS, list(keys.values()))
    lessons = state.view.many(LESSONS, [key for key in tweets if keys[key] not in verdicts])
    found: dict[str, tuple[str, float | None]] = {}
    for key, row in tweets.items():
        if verdict := verdicts.get(keys[key]):
            found[key] = verdict.sentiment, verdict.score
        elif lesson := lessons.get(key):
            found[key] = lesson.label, 1.0
        elif reading := FEATURES.of(row.document):
            found[key] = strongest(reading.logits), None
    return found


def story_sentiments(state: State, stories: list[str], *, detailed: bool) -> dict[str, StorySentiment]:
    """For those that have a judged tweet. `detailed` adds `recent` and `shifts`."""
    found = {}
    for story, tally in state.view.many(TALLIES, stories).items():
        voices, reach = sum(tally.voices.values()), sum(tally.reach.values())
        by_voice = shares(tally.voices) if voices else None
        row = found[story] = StorySentiment(voices, by_voice, reach, shares(tally.reach), tally.reposts)
        if detailed:
            row.recent = shares(recent_counts(tally)) if tally.recent else None
            row.shifts = [build(SentimentShift, shift, at=iso_time(shift.at)) for shift in tally.shifts]
    return found
