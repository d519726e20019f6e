"""Gathers a briefing. The developments analysis has already decided what is news and how much it matters."""

from collections import defaultdict
from functools import cache
from itertools import chain
from typing import Annotated

from msgspec import Struct, field, structs

from agents.alerts.queries import mutes
from agents.alerts.tables import ALERTS, mute_key
from agents.core.alerts import Alert
from agents.core.errors import NotFound
from agents.core.identity import DAY, DocRef, iso_time
from agents.core.query import Arg
from agents.core.state import State, whole
from agents.core.times import Time
from agents.credibility.wires import DATELINE
from agents.developments.queries import Development, Report, developments, developments_of
from agents.developments.tables import DEVELOPMENTS, retelling
from agents.facts.queries import fact_of, story_series
from agents.stories.queries import infos
from agents.stories.tables import WATCHES
from newsloom.digest.period import Period
from newsloom.wording import counted

MAX_SHIFTS = 6
QUOTES_A_SHIFT = 2
ZONE_MARGIN = 2 * DAY  # a bare date is stored as midnight in UTC, and may count up to 36 hours later


class Credit(Struct):
    source: str
    url: str | None


class Line(Struct, kw_only=True):
    """A development, or a quotation under a shift in polarization."""

    text: str
    source: str
    url: str | None
    at: str | None = None  # this and the rest are only for a development
    when: str | None = None  # `at` for a reader, in the briefing's time zone
    title: str | None = None
    development: str | None = None
    story: str | None = None
    importance: float | None = None
    also: list[Credit] = field(default_factory=list)  # the other sources that report it, without reprints
    stands_alone: bool = False  # only one publisher has reported it
    update: bool = False  # it gives a new fact about a development of an earlier period
    later: list[str] = field(default_factory=list)  # figures that have overtaken its own, as "Dead: 31"
    lang: str | None = None
    only_in: str | None = None  # the one language that reports it, if its story has others


class Item(Struct):
    """A watch, a story or a shift in polarization."""

    title: str
    lines: list[Line]
    story: str | None = None
    watch: str | None = None
    note: str = ""  # when a shift came, or how many of a watch's developments are not shown


class Briefing(Struct, kw_only=True):
    title: str
    since: str
    until: str | None
    timezone: str
    watches: list[Item]
    stories: list[Item]
    note: str  # how many developments `stories` does not show, if any
    polarization: list[Item]


def digest(
    state: State,
    *,
    since: Time = None,
    until: Time = None,
    watch: Annotated[str | None, Arg("Only the developments that match this watch.")] = None,
    timezone: Annotated[str, Arg("For reading and writing times, such as Europe/Paris.")] = "UTC",
    limit: Annotated[int, Arg("Developments under the top stories, and under each watch.", 1, 100)] = 15,
    late: Annotated[bool, Arg("Add older news that reached the service during the period.")] = False,
) -> Briefing:
    """Give the briefing: a period's developments by importance, grouped by story, less what is muted.

    The period includes `since` and excludes `until`. By default it is the last day.
    """
    period = Period.of(since, until, timezone)
    queries = {id: row.query for id, row in state.view.rows(WATCHES)}
    if watch and watch not in queries:
        raise NotFound(f"watch “{watch}”", "watch list", expires=False)
    muted = {mute_key(mute.what, mute.name) for mute in mutes(state)}
    alerts = _alerts(state, period, late)
    news = _news(state, period, alerts, muted)
    rows = state.view.many(DEVELOPMENTS, [found.id for found, _ in news])
    retellings = {mark for row in rows.values() for mark in row.retellings}

    def matching(id: str | None) -> list[Line]:
        return _once_each([(f, line) for f, line in news if not id or id in f.watches], retellings, limit)

    watches = [
        Item(
            queries[id],
            [*chain(*_by_story(lines[:limit]).values())],
            watch=id,
            note=_not_shown(lines[limit:]),
        )
        for id in ([] if watch else sorted(queries))
        if (lines := matching(id))
    ]
    subject = f" on “{queries[watch]}”" if watch else ""
    briefing = Briefing(
        title=f"Briefing{subject} {period.describe()}",
        since=iso_time(period.start),
        until=None if period.end is None else iso_time(period.end),
        timezone=period.zone.key,
        watches=watches,
        stories=_stories(state, matching(watch)[:limit]),
        note=_not_shown(matching(watch)[limit:]),
        polarization=[] if watch else _shifts(period, alerts, muted),
    )
    shown = [line for item in (*briefing.watches, *briefing.stories) for line in item.lines]
    _add_later_figures(state, period, shown, {found.id: found for found, _ in news})
    return briefing


def _add_later_figures(
    state: State, period: Period, lines: list[Line], found: dict[str, Development]
) -> None:
    """The first report of a disaster is often its most important, and has its lowest toll."""
    series = story_series(state, list({line.story: None for line in lines if line.story}))
    facts = {story: [fact_of(s) for s in own if len(s.history) > 1] for story, own in series.items()}
    for line in lines:
        lead = found[line.development or ""].text
        texts = line.title, lead if lead.endswith(line.text) else line.text
        current = (fact for fact in facts.get(line.story or "", ()) if fact.at in period)
        line.later = [f"{fact.label}: {fact.shown}" for fact in current if fact.overtakes(*texts)]


class _Dated(Struct, gc=False):
    at: str


class _Times(Struct, gc=False):
    """Those of a `StoredAlert`."""

    alert: _Dated
    arrived: float
    replayed: bool


def _alerts(state: State, period: Period, late: bool) -> list[Alert]:
    """Those of the period, and if `late`, the older ones that were raised in it."""
    start, within = iso_time(period.start), cache(period.__contains__)
    earliest = period.start - ZONE_MARGIN  # comparing with this first saves parsing most times
    recent = iso_time(earliest)

    def came_late(stored: _Times) -> bool:
        return stored.arrived >= earliest and stored.alert.at < start and within(iso_time(stored.arrived))

    ids = [
        id
        for id, stored in state.summaries(ALERTS.part(_Times), whole).items()
        if (stored.alert.at >= recent and within(stored.alert.at))
        or (late and not stored.replayed and came_late(stored))
    ]
    return [stored.alert for stored in state.view.many(ALERTS, ids).values()]


def _news(
    state: State, period: Period, alerts: list[Alert], muted: set[str]
) -> list[tuple[Development, Line]]:
    """The developments that were first reported in the period or had a new fact in it, by importance."""
    end = None if period.end is None else period.end + ZONE_MARGIN
    found = {each.id: each for each in developments(state, since=period.start - ZONE_MARGIN, until=end)}
    older = {alert.development for alert in alerts if alert.development} - found.keys()
    rows = state.view.many(DEVELOPMENTS, list(older))
    found |= {each.id: each for each in developments_of(state, list(rows.values()))}
    new_facts = {a.evidence[0].document: a for a in alerts if a.development and a.detail.get("major")}
    late = {a.development for a in alerts if a.at not in period and not a.detail.get("change")}
    return [
        (each, line)
        for each in sorted(found.values(), key=lambda each: (-each.importance, each.at, each.id))
        if (line := _line(each, _unmuted(state, each.reports, muted), new_facts, period, each.id in late))
    ]


def _line(
    found: Development, reports: list[Report], new_facts: dict[DocRef, Alert], period: Period, is_late: bool
) -> Line | None:
    """Quotes the period's last report with a new fact, so that no figure is stale, or else the first."""
    updates = [report for report in reports[1:] if DocRef(report.source, report.id) in new_facts]
    is_new = bool(reports) and (is_late or reports[0].at in period)
    if not (is_new or updates):
        return None
    first = next((report for report in reports if report.lang == found.lang), reports[0])
    report, texts = updates[-1] if updates else first, list[str]()
    if updates:  # the alert marks the new fact, which may be outside the report's lead
        evidence = new_facts[DocRef(report.source, report.id)].evidence
        texts = [quoted.text for quoted in evidence if quoted.marks and quoted.text != report.title]
    # The development's own title may be a later report's, which is used unless that report is muted.
    title = found.title if not updates and any(r.title == found.title for r in reports) else report.title
    others = {r.source: r.url for r in reversed(reports) if not r.duplicate and r.source != report.source}
    return Line(
        text=_without_dateline(texts[-1] if texts else report.text),
        source=report.source,
        url=report.url,
        at=report.at,
        when=period.when(report.at),
        title=_without_dateline(title) if title == report.text else title,
        development=found.id,
        story=report.story,
        importance=found.importance,
        also=[Credit(source, url) for source, url in reversed(others.items())],
        stands_alone=found.stands_alone,
        update=not is_new,
        lang=report.lang,
        only_in=found.only_in,
    )


def _once_each(news: list[tuple[Development, Line]], retellings: set[int], limit: int) -> list[Line]:
    """Leaves out a line whose news a more important one has told, and credits its sources there.

    Only the first `limit` lines are shown, so only those can stand for another.
    """
    kept: list[tuple[str | None, Line]] = []
    for found, line in news:
        lead = found.text if found.text.endswith(line.text) else None  # an update quotes another sentence
        shown = enumerate(kept[:limit] if retellings else ())
        at = next((i for i, (by, _) in shown if lead and by and retelling(lead, by) in retellings), None)
        if at is None:
            kept.append((lead, line))
            continue
        by, first = kept[at]
        named = {first.source, *(credit.source for credit in first.also)}
        if more := [each for each in (Credit(line.source, line.url), *line.also) if each.source not in named]:
            kept[at] = by, structs.replace(first, also=first.also + more, stands_alone=False)
    return [line for _, line in kept]


def _unmuted(state: State, reports: list[Report], muted: set[str]) -> list[Report]:
    """As with alerts, a report is muted by its story, its source, or a name in its headline or lead."""
    if not muted:
        return reports
    keys = [DocRef(report.source, report.id).key for report in reports]
    rows, kept = state.documents(keys), []
    for key, report in zip(keys, reports, strict=True):
        about = [mute_key("story", report.story), mute_key("source", report.source)]
        if row := rows.get(key):
            told = [row.document.title, *(s for s in row.document.sentences if s.text == report.text)]
            about += [mute_key("entity", name) for s in told if s for name in s.entities]
        if muted.isdisjoint(about):
            kept.append(report)
    return kept


def _without_dateline(sentence: str) -> str:
    dateline = DATELINE.match(sentence)
    return (dateline and sentence[dateline.end() :]) or sentence


def _not_shown(lines: list[Line]) -> str:
    return f"Not shown: {counted(len(lines), 'less important development')}." if lines else ""


def _by_story(lines: list[Line]) -> dict[str, list[Line]]:
    groups = defaultdict(list)
    for line in lines:
        groups[line.story or ""].append(line)
    return groups


def _stories(state: State, lines: list[Line]) -> list[Item]:
    """A story goes by its main development, unless a user has named it. Its own title may be weeks old."""
    groups = _by_story(lines)
    named = {story.id: story.title for story in infos(state, list(groups)) if not story.title_from}
    return [Item(named.get(id) or group[0].title or "", group, story=id) for id, group in groups.items()]


def _shifts(period: Period, alerts: list[Alert], muted: set[str]) -> list[Item]:
    shifts = (alert for alert in alerts if alert.kind == "polarization")
    heard = (a for a in shifts if muted.isdisjoint(mute_key("entity", name) for name in a.entities))
    top = sorted(heard, key=lambda alert: -alert.score)[:MAX_SHIFTS]
    return [
        Item(
            alert.title,
            [
                Line(text=e.text, source=e.document.source, url=e.url)
                for e in alert.evidence
                if mute_key("source", e.document.source) not in muted
            ][:QUOTES_A_SHIFT],
            note=period.when(alert.at),
        )
        for alert in sorted(top, key=lambda alert: alert.at)
    ]
