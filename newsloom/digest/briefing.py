"""Gathers what a digest says."""

import math
from typing import Annotated

from msgspec import Struct

from agents.alerts.queries import alerts, mutes
from agents.alerts.tables import mute_key
from agents.core.identity import iso_time
from agents.core.query import Arg
from agents.core.state import State
from agents.core.times import Time, parse_time
from agents.novelty import queries as novelty
from agents.stories.queries import infos, ranked
from agents.stories.tables import WATCHES
from newsloom.wording import counted

LINES_AN_ITEM = 4
MAX_SHIFTS = 6
CANDIDATES_A_PLACE = 10  # a large story with nothing new must not crowd out a small one


class Line(Struct):
    text: str
    source: str
    url: str | None


class Item(Struct):
    title: str
    note: str
    lines: list[Line]
    story: str | None = None
    watch: str | None = None


class Briefing(Struct):
    since: str
    watches: list[Item]
    stories: list[Item]
    polarization: list[Item]


def digest(
    state: State, *, since: Time = "24h", limit: Annotated[int, Arg("Stories to include.", 1, 100)] = 10
) -> Briefing:
    """Give the briefing: what changed in the watches, the top stories and the camps, less what is muted."""
    start, muted = parse_time(since) or 0, {mute_key(mute.what, mute.name) for mute in mutes(state)}
    watches = [
        Item(watch.query, f"watch {key}", _lines(news), watch=key)
        for key, watch in sorted(state.view.rows(WATCHES), key=lambda row: row[0])
        if (news := _best(novelty.watch_changes(state, key, start), muted))
    ]
    return Briefing(
        iso_time(start), watches, _stories(state, start, limit, muted), _shifts(state, start, muted)
    )


def _stories(state: State, since: int, limit: int, muted: set[str]) -> list[Item]:
    weighed = []
    for story in infos(state, ranked(state, "size", since, min_articles=1)[: limit * CANDIDATES_A_PLACE]):
        about = [mute_key("story", story.id), *(mute_key("entity", name) for name in story.entities)]
        if muted.isdisjoint(about) and (news := _best(novelty.story_changes(state, story.id, since), muted)):
            note = f"{counted(story.articles, 'article')} from {counted(story.voices, 'source')}"
            weight = sum(line.importance for line in news) * math.log1p(story.voices)
            weighed.append((weight, Item(story.title, note, _lines(news), story=story.id)))
    return [item for _, item in sorted(weighed, key=lambda entry: -entry[0])[:limit]]


def _best(changes: novelty.Changes, muted: set[str]) -> list[novelty.NewsLine]:
    """In time order. Only lines still in the summary, if any are: the rest may have been superseded."""
    current = {line.text for line in changes.added}
    news = [line for line in changes.news if mute_key("source", line.document.source) not in muted]
    news = sorted([x for x in news if x.text in current] or news, key=lambda line: -line.importance)
    return sorted(news[:LINES_AN_ITEM], key=lambda line: line.at)


def _lines(news: list[novelty.NewsLine]) -> list[Line]:
    return [Line(line.text, line.document.source, line.url) for line in news]


def _shifts(state: State, since: int, muted: set[str]) -> list[Item]:
    shifts = (alert for alert in alerts(state, kind="polarization") if alert.at >= iso_time(since))
    heard = (a for a in shifts if muted.isdisjoint(mute_key("entity", name) for name in a.entities))
    top = sorted(heard, key=lambda alert: -alert.score)
    return [
        Item(alert.title, alert.at, [Line(e.text, e.document.source, e.url) for e in alert.evidence[:2]])
        for alert in sorted(top[:MAX_SHIFTS], key=lambda alert: alert.at)
    ]
