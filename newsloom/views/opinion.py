"""The sentiment of tweets, and its shares in stories."""

from typing import Any

from agents.opinion.records import strongest
from agents.opinion.shifts import recent_counts, shares
from agents.opinion.tables import LESSONS, TALLIES, VERDICTS, Tally, verdict_key
from agents.records.identity import iso_time
from stream.view import View


def add_to_documents(view: View, documents: dict[str, dict[str, Any]]) -> None:
    """Give each tweet its `sentiment` and `sentiment_score`: how sure the model is; 1 for a user's label."""
    tweets = {key: row for key, row in documents.items() if row["kind"] == "tweet"}
    keys = {key: verdict_key(row["retained"].story, key) for key, row in tweets.items()}
    verdicts = view.many(VERDICTS, list(keys.values()))
    lessons = view.many(LESSONS, [key for key in tweets if keys[key] not in verdicts])
    for key, row in tweets.items():
        row["sentiment_score"] = None
        if verdict := verdicts.get(keys[key]):
            row["sentiment"], row["sentiment_score"] = verdict.sentiment, verdict.score
        elif lesson := lessons.get(key):
            row["sentiment"], row["sentiment_score"] = lesson.label, 1.0
        elif reading := row["retained"].document.readings.opinion:
            row["sentiment"] = strongest(reading.logits)


def add_to_stories(view: View, stories: dict[str, dict[str, Any]], *, detailed: bool) -> None:
    """Give each story its `sentiment`, which is null until one of its tweets has been judged.

    It has `voices` (authors) and their `shares`; `reach` (tweets and reposts), its `reach_shares`, and
    `reposts`. If `detailed`, also `recent` (the latest voices' shares) and `shifts` (`at`, `towards`,
    `before`, `after`). Shares are by sentiment, and null where there is nothing to share out.
    """
    tallies = view.many(TALLIES, list(stories))
    for story_id, row in stories.items():
        tally = tallies.get(story_id)
        row["sentiment"] = tally and _summary(tally) | (_history(tally) if detailed else {})


def _summary(tally: Tally) -> dict[str, Any]:
    voices = sum(tally.voices.values())
    return {
        "voices": voices,
        "shares": shares(tally.voices) if voices else None,
        "reach": sum(tally.reach.values()),
        "reach_shares": shares(tally.reach),
        "reposts": tally.reposts,
    }


def _history(tally: Tally) -> dict[str, Any]:
    return {
        "recent": shares(recent_counts(tally)) if tally.recent else None,
        "shifts": [
            {"at": iso_time(shift.at), "towards": shift.towards, "before": shift.before, "after": shift.after}
            for shift in tally.shifts
        ],
    }
