"""Gathers what a digest says."""

import math
import time
from typing import Any

from msgspec import Struct

from agents.alerts.tables import MUTES, mute_key
from agents.records.identity import iso_time
from agents.stories.tables import WATCHES
from newsloom.views import novelty, stories
from newsloom.views.alerts import AlertFilter, AlertReader
from newsloom.wording import counted
from stream.view import View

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


def briefing(view: View, since: int, limit: int = 10) -> Briefing:
    """`since` is in event time. What is muted is left out."""
    now = time.time()
    muted = {key for key, mute in view.rows(MUTES) if mute.holds_at(now)}
    watches = [
        Item(watch.query, f"watch {key}", _lines(news), watch=key)
        for key, watch in sorted(view.rows(WATCHES), key=lambda row: row[0])
        if (news := _best(novelty.watch_changes_since(view, key, since), muted))
    ]
    return Briefing(
        iso_time(since), watches, _stories(view, since, limit, muted), _shifts(view, since, muted)
    )


def _stories(view: View, since: int, limit: int, muted: set[str]) -> list[Item]:
    ranked = []
    for story in stories.stories(view, limit * CANDIDATES_A_PLACE, "size", since=since, min_articles=1):
        about = [mute_key("story", story["id"]), *(mute_key("entity", name) for name in story["entities"])]
        if muted.isdisjoint(about) and (
            news := _best(novelty.changes_since(view, story["id"], since), muted)
        ):
            note = f"{counted(story['articles'], 'article')} from {counted(story['voices'], 'source')}"
            weight = sum(line["importance"] for line in news) * math.log1p(story["voices"])
            ranked.append((weight, Item(story["title"], note, _lines(news), story=story["id"])))
    return [item for _, item in sorted(ranked, key=lambda entry: -entry[0])[:limit]]


def _best(changes: dict[str, Any], muted: set[str]) -> list[dict[str, Any]]:
    """In time order. Only lines still in the summary, if any are: the rest may have been superseded."""
    current = {line["text"] for line in changes["added"]}
    news = [line for line in changes["news"] if mute_key("source", line["document"]["source"]) not in muted]
    news = sorted([x for x in news if x["text"] in current] or news, key=lambda line: -line["importance"])
    return sorted(news[:LINES_AN_ITEM], key=lambda line: line["at"])


def _lines(news: list[dict[str, Any]]) -> list[Line]:
    return [Line(line["text"], line["document"]["source"], line["url"]) for line in news]


def _shifts(view: View, since: int, muted: set[str]) -> list[Item]:
    alerts = [stored.alert for stored in AlertReader(view, AlertFilter(kinds=("polarization",))).read()]
    alerts = [a for a in alerts if muted.isdisjoint(mute_key("entity", name) for name in a.entities)]
    top = sorted((alert for alert in alerts if alert.at >= iso_time(since)), key=lambda alert: -alert.score)
    return [
        Item(alert.title, alert.at, [Line(e.text, e.document.source, e.url) for e in alert.evidence[:2]])
        for alert in sorted(top[:MAX_SHIFTS], key=lambda alert: alert.at)
    ]
