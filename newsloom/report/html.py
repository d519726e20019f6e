"""A coverage report as one page, which needs no script, no other file and no server."""

from collections.abc import Iterator
from datetime import date
from functools import cache
from itertools import groupby
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from newsloom.links import web_link
from newsloom.report import wording
from newsloom.report.results import CoverageReport, DayFigures, Mention
from newsloom.wording import counted

if TYPE_CHECKING:
    from jinja2 import Template

MAX_LISTED = 10_000  # of each watch's documents
MAX_DAYS, MAX_WEEKS, AXIS_LABELS = 92, 80, 7


class Bar(NamedTuple):
    label: str  # for the axis
    title: str
    days: list[DayFigures]
    documents: int


class Chart(NamedTuple):
    unit: str
    bars: list[Bar]
    top: int  # of the scale: an even, round number
    label_every: int
    bar_of: dict[str, int]  # by date


class Filters:
    """Lets each figure open its documents by CSS alone.

    A figure links to an anchor. While that is the page's target, a rule hides the rows of the document list
    that lack the figure's classes. Classes and anchors are numbered, so no text reaches the style sheet.
    """

    def __init__(self) -> None:
        self._classes: dict[tuple[str, object], str] = {}
        self.anchors: dict[tuple[str, ...], tuple[str, str]] = {}  # by classes: an id and a heading

    def link(self, heading: str, *conditions: tuple[str, object]) -> str:
        classes = tuple(map(self._class, conditions))
        return "#" + self.anchors.setdefault(classes, (f"f{len(self.anchors)}", heading))[0]

    def rows(
        self, watch: str, mentions: list[Mention], bar_of: dict[str, int], columns: list[str]
    ) -> Iterator[tuple[str, str | None, str, str]]:
        """Each document's classes, link, title and particulars."""
        day = cache(wording.short_date)
        for each in mentions:
            conditions: list[tuple[str, object]] = [
                *(("watch", watch), ("bar", bar_of[each.date]), ("kind", each.kind), ("tone", each.tone)),
                *(("prominence", each.prominence), ("source", each.source)),
                *(("backer", name) for name in each.backers),
                *(("critic", name) for name in each.critics),
                *((f"by {column}", each.groups.get(column)) for column in columns),
            ]
            about = [each.source, day(each.date), each.kind != "article" and each.kind, each.tone]
            about.append(each.prominence == "passing" and "passing mention")
            classes = " ".join(filter(None, map(self._classes.get, conditions)))
            yield classes, web_link(each.url), each.title, " · ".join(part for part in about if part)

    def _class(self, condition: tuple[str, object]) -> str:
        return self._classes.setdefault(condition, f"c{len(self._classes)}")


def as_html(report: CoverageReport) -> str:
    """If the report has `mentions`, each figure opens the documents behind it."""
    charts = {coverage.watch: _chart(coverage.days) for coverage in report.watches}
    return _template().render(report=report, charts=charts, filters=Filters())


def _chart(days: list[DayFigures]) -> Chart:
    unit = "day" if len(days) <= MAX_DAYS else "week" if len(days) <= 7 * MAX_WEEKS else "month"
    key = {"day": "%F", "week": "%G %V", "month": "%Y %m"}[unit]
    bars = []
    for _, grouped in groupby(days, lambda day: date.fromisoformat(day.date).strftime(key)):
        part = list(grouped)
        first = date.fromisoformat(part[0].date)
        label = f"{first:%b %Y}" if unit == "month" else f"{first.day} {first:%b}"
        title = " to ".join(dict.fromkeys(wording.short_date(day.date) for day in (part[0], part[-1])))
        bars.append(Bar(label, title, part, sum(day.documents for day in part)))
    most = max((bar.documents for bar in bars), default=0)
    step = 2 * 10 ** max(len(str(most // 4)) - 1, 0)
    bar_of = {day.date: number for number, bar in enumerate(bars) for day in bar.days}
    return Chart(unit, bars, step * max(ceil(most / step), 1), ceil(len(bars) / AXIS_LABELS), bar_of)


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("newsloom.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(wording=wording, counted=counted, web_link=web_link, MAX_LISTED=MAX_LISTED)
    environment.filters.update(number="{:,}".format, day=wording.short_date)
    return environment.get_template("report.html")
