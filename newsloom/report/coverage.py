"""The queries `report` and `mentions`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from functools import cache, partial
from math import sqrt
from typing import Annotated, Any, NamedTuple

from msgspec import UNSET

from agents.core.errors import InvalidArgument
from agents.core.identity import DAY, DocRef, iso_time
from agents.core.query import Arg, Offset, OptionalLimit, Results, build
from agents.core.state import State
from agents.core.times import Time
from agents.coverage.queries import Found, matched, stream_days
from agents.coverage.tables import Match, Matched, Quote, Tally, Tone, tally_of
from agents.developments.queries import developments
from agents.polarization.queries import resolver
from newsloom.report import results
from newsloom.report.groups import SourceGroups
from newsloom.report.periods import Periods
from newsloom.report.results import Counted, CoverageReport, Mention, Prominence, Side, WatchCoverage
from newsloom.report.wording import caveats

MAX_WATCHES = 20
LONGEST_BLANK = timedelta(366)  # a longer period lists its days only from the first document to the last
CANDIDATES = 100  # the developments from which the top ones are chosen, at the least
_FOREVER = 2**40
Zone = Annotated[str, Arg("For days, and for times with no offset. Such as Europe/Paris.")]
Narrowing = Annotated[str | None, Arg("Count only the retained documents that match this query too.")]
Columns = Annotated[list[str] | None, Arg("Columns of the source list to break down by. By default, all.")]


class Entry(NamedTuple):
    """A kept document of the period, as one watch sees it."""

    watch: str
    ref: DocRef
    date: str
    tally: Tally
    row: Matched
    match: Match


class Reading:
    """What the watches matched in a period, with the look-ups that they share."""

    def __init__(self, state: State, since: Time, until: Time, timezone: str, matching: str | None) -> None:
        self.matching = matching
        self.state, self.groups = state, SourceGroups(state)
        days = stream_days(state)
        self.first_day: int | None = days[0] if days else None
        self.periods = periods = Periods.of(since, until, timezone, days[1] if days else None)
        self.which, self.date = cache(periods.which), cache(lambda time: periods.day(time).isoformat())
        self._actor, self._resolver = cache(self._look_up), resolver(state)
        self._in_full: dict[str, dict[str, str]] = {}  # by watch, once its entries have been read

    def read(self, watches: list[str], start: int) -> dict[str, Found]:
        # A bare date is stored in UTC, so it may be up to a day outside the period that it counts in.
        end = _FOREVER if self.periods.open_ended else self.periods.end + DAY
        found = matched(self.state, watches, start - 2 * DAY, end)
        if not self.matching:
            return found
        keys = set(self.state.matching(self.matching))
        return {
            watch: each._replace(documents=[d for d in each.documents if d[0] in keys], expired=[])
            for watch, each in found.items()
        }

    def entries(self, watch: str, found: Found) -> list[Entry]:
        """The latest first."""
        entries = [
            Entry(watch, DocRef.from_key(key), self.date(row.time), tally_of(kind, row, match), row, match)
            for key, kind, row in found.documents
            if self.which(row.time) == "current"
            for match in [row.watches[watch]]
        ]
        self._in_full[watch] = self._full_names(entries)
        return sorted(entries, key=lambda entry: (-entry.row.time, entry.ref))

    def mention(self, entry: Entry) -> Mention:
        watch, ref, day, tally, row, match = entry
        backers, critics = (
            sorted({self.holder(watch, q.holder) for q in match.quotes if q.holder and q.score * sign > 0})
            for sign in (1, -1)
        )
        prominence: Prominence = "about" if match.about else "passing"
        return Mention(
            *(watch, ref.source, ref.id, tally.kind, iso_time(row.time), day, row.title, row.url),
            *(prominence, tally.tone, match.score, backers, critics, self.groups.of(ref.source)),
        )

    def holder(self, watch: str, name: str) -> str:
        """The graph's name for them, which follows aliases and corrections."""
        name = self._actor(name)[0]
        return self._in_full[watch].get(name, name)

    def _look_up(self, name: str) -> tuple[str, bool]:
        """The name in the graph, and whether it is a person's."""
        entity = self._resolver.entity(self._resolver.by_name(name))
        return (entity.name, entity.type == "person") if entity else (name, False)

    def _full_names(self, entries: list[Entry]) -> dict[str, str]:
        """A bare surname stands for the one person among the holders who has it."""
        actors = {self._actor(q.holder) for entry in entries for q in entry.match.quotes if q.holder}
        surnames = {name: name.rpartition(" ")[2] for name, is_person in actors if is_person and " " in name}
        bearers = Counter(surnames.values())
        return {surname: name for name, surname in surnames.items() if bearers[surname] == 1}


def report(
    state: State,
    watches: Annotated[list[str], Arg("The ids of the watches to compare.", max_length=MAX_WATCHES)],
    *,
    since: Time = None,
    until: Time = None,
    timezone: Zone = "UTC",
    matching: Narrowing = None,
    by: Columns = None,
    top: Annotated[int, Arg("How many developments, critics and quotes, and half the sources.", 1, 100)] = 5,
    mentions: Annotated[bool, Arg("Also list every document.")] = False,
) -> CoverageReport:
    """Report on the coverage of each watch: volume, share of voice, tone, developments, sources and quotes.

    The period includes `since` and excludes `until`. By default it is the last 30 days.
    """
    if not watches:
        raise InvalidArgument("Name at least one watch. `newsloom watch list` shows their ids.")
    reading = Reading(state, since, until, timezone, matching)
    periods, groups = reading.periods, reading.groups
    columns = [groups.column(name) for name in by] if by else groups.columns
    found = reading.read(list(dict.fromkeys(watches)), periods.previous)
    covered = [_coverage(reading, watch, each, columns, top, mentions) for watch, each in found.items()]
    for totals in ([each.current for each in covered], [each.previous for each in covered]):
        if whole := sum(each.documents for each in totals):
            for each in totals:
                each.share_of_voice = round(each.documents / whole, 4)
    _fill_days(periods, covered)
    return CoverageReport(
        title=f"Coverage report: {', '.join(found)}" + (f", matching {matching}" if matching else ""),
        period=periods.describe(periods.start, periods.end),
        previous_period=periods.describe(periods.previous, periods.start),
        since=iso_time(periods.start),
        until=iso_time(periods.end),
        previous_since=iso_time(periods.previous),
        timezone=periods.zone.key,
        watches=covered,
    )


def mentions(
    state: State,
    watch: Annotated[str, Arg("A watch's id.")],
    *,
    since: Time = None,
    until: Time = None,
    timezone: Zone = "UTC",
    matching: Narrowing = None,
    kind: Counted | None = None,
    prominence: Prominence | None = None,
    tone: Annotated[Tone | None, Arg("Towards the watch's subject.")] = None,
    source: str | None = None,
    group: Annotated[str | None, Arg("COLUMN=VALUE in the source list, or COLUMN= for no value.")] = None,
    backer: Annotated[str | None, Arg("Only those in which this actor backs the subject.")] = None,
    critic: Annotated[str | None, Arg("Only those in which this actor attacks it.")] = None,
    limit: OptionalLimit = None,
    offset: Offset = 0,
) -> list[Mention]:
    """List the documents behind a report's figures, the latest first."""
    reading = Reading(state, since, until, timezone, matching)
    column, _, value = (group or "").partition("=")
    column = column and reading.groups.column(column)
    entries = reading.entries(watch, reading.read([watch], reading.periods.start)[watch])
    found = [
        each
        for each in map(reading.mention, entries)
        if kind in (None, each.kind)
        and prominence in (None, each.prominence)
        and tone in (None, each.tone)
        and (not source or source.casefold() == each.source.casefold())
        and (not column or each.groups.get(column, "").casefold() == value.strip().casefold())
        and (not backer or reading.holder(watch, backer) in each.backers)
        and (not critic or reading.holder(watch, critic) in each.critics)
    ]
    return Results(found[offset:][:limit], total=len(found))


def _coverage(
    reading: Reading, watch: str, found: Found, columns: list[str], top: int, with_mentions: bool
) -> WatchCoverage:
    entries, groups = reading.entries(watch, found), reading.groups
    expired = [tally for tally in found.expired if reading.which(tally.time) == "current"]
    tallies = [entry.tally for entry in entries] + expired
    earlier = [
        tally_of(kind, row, row.watches[watch])
        for _, kind, row in found.documents
        if reading.which(row.time) == "previous"
    ] + [tally for tally in found.expired if reading.which(tally.time) == "previous"]
    by_day, by_source = defaultdict[str, list[Tally]](list), defaultdict[str, list[Tally]](list)
    for tally in tallies:
        by_day[reading.date(tally.time)].append(tally)
    for entry in entries:
        by_source[entry.ref.source].append(entry.tally)
    busiest = sorted(by_source, key=lambda source: (-len(by_source[source]), source))
    reaches = [reach * len(by_source[s]) for s in busiest if (reach := groups.reach(s)) is not None]
    known = [day for day in (found.followed.first, found.since or reading.first_day) if day]
    began = reading.periods.day(min(known) * DAY) if known else None
    lost = sum(tally.documents for tally in expired)
    return WatchCoverage(
        watch=watch,
        query=found.followed.query,
        current=results.Totals(**_figures(tallies), share_of_voice=None),
        previous=results.Totals(**_figures(earlier), share_of_voice=None),
        comparable=began is not None and began <= reading.periods.day(reading.periods.previous),
        notes=caveats(reading.periods, began, lost, bool(reading.matching)),
        expired=lost,
        source_count=len(by_source),
        voices=len({groups.voice(e.ref.source, e.row.voice) for e in entries if e.tally.kind == "article"}),
        reach=round(sum(reaches)) if reaches else None,
        days=[results.DayFigures(**_figures(each), date=day) for day, each in by_day.items()],
        developments=_developments(reading, watch, entries, top),
        sources=[results.SourceFigures(**_figures(by_source[s]), source=s) for s in busiest[: 2 * top]],
        breakdowns=[_breakdown(groups, column, by_source) for column in columns],
        backing=_side(entries, 1, partial(reading.holder, watch), top),
        criticism=_side(entries, -1, partial(reading.holder, watch), top),
        mentions=list(map(reading.mention, entries)) if with_mentions else UNSET,
    )


def _figures(tallies: Iterable[Tally]) -> dict[str, Any]:
    names = ("article", "reprint", "tweet", True, False, "positive", "neutral", "negative", None)
    counts = dict.fromkeys(names, 0)
    for tally in tallies:
        counts[tally.kind] += tally.documents
        counts[tally.about] += tally.documents
        counts[tally.tone] += tally.documents
    total = counts[True] + counts[False]
    judged = total - counts[None]
    return {
        "documents": total,
        **{f"{kind}s": counts[kind] for kind in ("article", "reprint", "tweet")},
        **{tone: counts[tone] for tone in ("positive", "neutral", "negative")},
        "about": counts[True],
        "passing": counts[False],
        "tone": round((counts["positive"] - counts["negative"]) / judged, 3) if judged else None,
    }


def _fill_days(periods: Periods, covered: list[WatchCoverage]) -> None:
    """Gives every watch the same days, in order, with the empty ones."""
    dates = sorted(date.fromisoformat(day.date) for each in covered for day in each.days)
    if periods.last_day - periods.first_day <= LONGEST_BLANK:
        dates = sorted([*dates, periods.first_day, periods.last_day])
    days = [str(dates[0] + timedelta(n)) for n in range((dates[-1] - dates[0]).days + 1)] if dates else []
    for each in covered:
        counted = {day.date: day for day in each.days}
        each.days = [counted.get(day) or results.DayFigures(date=day) for day in days]


def _developments(
    reading: Reading, watch: str, entries: list[Entry], top: int
) -> list[results.TopDevelopment]:
    """The most important, each discounted if few of its reports are about the subject."""
    periods, about = reading.periods, {entry.ref for entry in entries if entry.match.about}
    # Bare dates may fall on either side of the period's ends, so the search is a little wider.
    since, until = periods.start - DAY, None if periods.open_ended else periods.end + DAY
    ranked = []
    for each in developments(
        reading.state,
        since=since,
        until=until,
        watch=watch,
        matching=reading.matching,
        limit=CANDIDATES + 5 * top,
    ):
        if reading.which(time := int(datetime.fromisoformat(each.at).timestamp())) == "current":
            weight = each.importance * sqrt(
                (len(about.intersection(each.documents)) or 1) / len(each.documents)
            )
            ranked.append((weight, build(results.TopDevelopment, each, date=reading.date(time))))
    return [each for _, each in sorted(ranked, key=lambda pair: -pair[0])[:top]]


def _breakdown(groups: SourceGroups, column: str, by_source: dict[str, list[Tally]]) -> results.Breakdown:
    members = defaultdict[str | None, list[str]](list)
    for source in by_source:
        members[groups.of(source).get(column)].append(source)
    rows = [
        results.GroupFigures(
            **_figures(t for s in sources for t in by_source[s]), group=name, sources=len(sources)
        )
        for name, sources in members.items()
    ]
    return results.Breakdown(column, sorted(rows, key=lambda row: (not row.group, -row.documents, row.group)))


def _side(entries: list[Entry], sign: int, name_of: Callable[[str], str], top: int) -> Side:
    """Who is for the subject (1) or against it (-1), and the clearest sentences."""
    said = [(quote, entry) for entry in entries for quote in entry.match.quotes if quote.score * sign > 0]
    said.sort(key=lambda pair: -abs(pair[0].score))
    held = [(name_of(quote.holder), quote, entry) for quote, entry in said if quote.holder]
    counts = Counter(name for name, _ in dict.fromkeys((name, entry.ref) for name, _, entry in held))
    holders: list[results.Holder] = []
    for name, count in counts.most_common(2 * top):
        # "Kessock mayor Ana Ruiz attacked it" may count for both names, but is shown for only one.
        used = {holder.quote.text for holder in holders}
        fresh = (_quotation(q, entry) for holder, q, entry in held if holder == name and q.text not in used)
        if len(holders) < top and (quotation := next(fresh, None)):
            holders.append(results.Holder(name, count, quotation))
    shown, quotes = [holder.quote for holder in holders], list[results.Quotation]()
    for quote, entry in said:
        if len(quotes) == top:
            break
        if all(quote.text != other.text and entry.ref != other.document for other in (*shown, *quotes)):
            quotes.append(_quotation(quote, entry))
    return Side(holders, quotes)


def _quotation(quote: Quote, entry: Entry) -> results.Quotation:
    return results.Quotation(quote.text, [quote.span], quote.score, entry.ref, entry.row.url, entry.date)
