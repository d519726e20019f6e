"""Queries for what happened: developments, with their reports."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Struct

from agents.core.errors import NotFound
from agents.core.identity import DAY, DocRef, iso_date, iso_time
from agents.core.query import Arg, Offset, OptionalLimit, Results
from agents.core.state import Matching, State, resolve_story
from agents.core.stories import STORIES
from agents.core.times import Time, parse_time
from agents.developments.tables import (
    ARTICLES,
    BY_DAY,
    BY_STORY,
    DEVELOPMENTS,
    Article,
    DevelopmentRow,
    Listed,
    Role,
)


class Report(Struct):
    """An article that reports a development."""

    source: str
    id: str
    story: str
    at: str
    url: str | None
    title: str  # its headline, or its lead if the headline does not say what happened
    text: str  # its lead
    duplicate: bool  # it reprints another of the reports
    lang: str
    translation: bool  # it is another language's version of an earlier article, and so no voice


class Development(Struct):
    """One thing that happened. `story`, `document`, `at` and `url` are those of its first report."""

    id: str
    story: str
    title: str
    text: str  # one verbatim sentence that says it
    lang: str  # of `title` and `text`: the first of the reader's languages that has a report, if any has
    text_from: DocRef
    languages: list[str]  # of its reports
    only_in: str | None  # its one language, if its story has others
    document: DocRef
    at: str
    url: str | None
    happened_on: str | None  # the day, if the first report's opening names one
    importance: float  # from 0 to 1, on one scale for all stories
    voices: int  # the independent publishers that have reported it
    stands_alone: bool  # only one has
    documents: list[DocRef]  # those of `reports`
    reports: list[Report]  # the first, and then the others by time
    comments: list[DocRef]  # columns and analysis about it
    stories: list[str]  # all that have a report of it
    watches: list[str]  # those that any report matches


def developments(
    state: State,
    *,
    since: Time = None,
    until: Time = None,
    story: Annotated[str | None, Arg("Only those with a report in this story.")] = None,
    watch: Annotated[str | None, Arg("Only those with a report that matches this watch.")] = None,
    matching: Matching = None,
    min_importance: Annotated[float, Arg("Only those at least this important.", least=0, most=1)] = 0,
    limit: OptionalLimit = None,
    offset: Offset = 0,
) -> list[Development]:
    """List what happened, the most important first.

    A development counts at the time of its first report. The period includes `since` and excludes `until`.
    """
    start, end = parse_time(since), parse_time(until)
    listed = _listed(state, story, start, end)
    ids = [
        id
        for id, entry in listed.items()
        if (start is None or entry.time >= start)
        and (end is None or entry.time < end)
        and entry.importance >= min_importance
        and (not watch or watch in entry.watches)
    ]
    if matching:
        reported = {
            id for id, role in placements(state, state.matching(matching)).values() if role == "report"
        }
        ids = [id for id in ids if id in reported]
    ids.sort(key=lambda id: (-listed[id].importance, listed[id].time, id))
    rows = state.view.many(DEVELOPMENTS, ids[offset:][:limit])
    return Results(developments_of(state, list(rows.values())), total=len(ids))


def development(state: State, id: Annotated[str, Arg("A development's id.")]) -> Development:
    """Show one development, with all its reports."""
    if row := state.view.get(DEVELOPMENTS, id):
        return developments_of(state, [row])[0]
    raise NotFound(f"development “{id}”", "developments")


def placements(state: State, keys: Iterable[str]) -> dict[str, tuple[str | None, Role]]:
    """Each article's development, and whether it is a report or comment."""
    return {key: (row.development, row.role) for key, row in state.view.many(ARTICLES, list(keys)).items()}


def developments_of(state: State, rows: list[DevelopmentRow]) -> list[Development]:
    """As the reader is shown them."""
    stories = state.view.many(STORIES, list({row.first.story: None for row in rows}))
    found = [development_of(row, row.told_by(state.settings)) for row in rows]
    for each in found:
        if len(each.languages) == 1 and each.story in stories and len(stories[each.story].languages) > 1:
            each.only_in = each.lang
    return found


def development_of(row: DevelopmentRow, told: Article | None = None) -> Development:
    """`told` is the report to quote, if not the first."""
    first, *later = row.reports
    told = told or first
    reports = [first, *sorted(later, key=lambda report: report.time)]
    titles = (r.title for r in reports if r is told or (r.can_found and r.lang == told.lang))
    return Development(
        id=row.id,
        story=first.story,
        title=next(filter(None, titles), told.lead),
        text=told.lead,
        lang=told.lang,
        text_from=told.document,
        languages=sorted(row.languages),
        only_in=None,
        document=first.document,
        at=iso_time(first.time),
        url=first.url,
        happened_on=None if first.day is None else iso_date(first.day * DAY),
        importance=row.importance,
        voices=row.voices,
        stands_alone=row.voices == 1,
        documents=[report.document for report in reports],
        reports=[_report(report) for report in reports],
        comments=[article.document for article in row.articles if not article.is_report],
        stories=row.stories,
        watches=row.watches,
    )


def _report(article: Article) -> Report:
    ref, title = article.document, article.title or article.lead
    at = iso_time(article.time)
    return Report(
        ref.source,
        ref.id,
        article.story,
        at,
        article.url,
        title,
        article.lead,
        article.duplicate,
        article.lang,
        article.translation,
    )


def _listed(state: State, story: str | None, start: int | None, end: int | None) -> dict[str, Listed]:
    """The entries of one story, or else those of the days that the period touches."""
    if story:
        return state.view.get(BY_STORY, resolve_story(state.view, story)) or {}
    days = {key: int(key.split("\t")[0]) * DAY for key in state.view.keys(BY_DAY)}
    keys = [
        k for k, day in days.items() if (start is None or day + DAY > start) and (end is None or day < end)
    ]
    return {id: entry for row in state.view.many(BY_DAY, keys).values() for id, entry in row.items()}
