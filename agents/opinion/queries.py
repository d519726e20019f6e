"""The sentiment of tweets, and its shares in stories."""

from collections.abc import Mapping

from msgspec import UNSET, Struct, UnsetType

from agents.core.identity import iso_time
from agents.core.query import build
from agents.core.state import DocumentRow, State
from agents.opinion.records import FEATURES, strongest
from agents.opinion.shifts import recent_counts, shares
from agents.opinion.tables import LABELS, STORY_OPINIONS, TWEET_SENTIMENTS, tweet_key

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
    keys = {key: tweet_key(row.story, key) for key, row in tweets.items()}
    classified = state.view.many(TWEET_SENTIMENTS, list(keys.values()))
    labelled = state.view.many(LABELS, [key for key in tweets if keys[key] not in classified])
    found: dict[str, tuple[str, float | None]] = {}
    for key, row in tweets.items():
        if tweet := classified.get(keys[key]):
            found[key] = tweet.sentiment, tweet.score
        elif update := labelled.get(key):
            found[key] = update.label, 1.0
        elif features := FEATURES.of(row.document):
            found[key] = strongest(features.logits), None
    return found


def story_sentiments(state: State, stories: list[str], *, detailed: bool) -> dict[str, StorySentiment]:
    """The opinion in each story that has a classified tweet. `detailed` adds `recent` and `shifts`."""
    found = {}
    for story, opinion in state.view.many(STORY_OPINIONS, stories).items():
        voices, reach = sum(opinion.voices.values()), sum(opinion.reach.values())
        by_voice = shares(opinion.voices) if voices else None
        row = found[story] = StorySentiment(voices, by_voice, reach, shares(opinion.reach), opinion.reposts)
        if detailed:
            row.recent = shares(recent_counts(opinion)) if opinion.recent else None
            row.shifts = [build(SentimentShift, shift, at=iso_time(shift.at)) for shift in opinion.shifts]
    return found
