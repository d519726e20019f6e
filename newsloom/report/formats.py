"""A coverage report as text, CSV or HTML. In each, words from the news stay words."""

from collections.abc import Iterator, Sequence
from typing import Literal

from newsloom.digest.blocks import wrapped
from newsloom.links import web_link
from newsloom.readers.table_writer import Cell, write_table
from newsloom.report.html import as_html
from newsloom.report.results import CoverageReport, Figures, Mention, Quotation, WatchCoverage
from newsloom.report.wording import METHOD, UNLISTED, change, net_tone, percent, short_date, summary
from newsloom.wording import counted, one_line

__all__ = ["ReportFormat", "as_csv", "as_html", "as_text", "mentions_csv"]

ReportFormat = Literal["text", "csv", "html"]
NAME_WIDTH, MAX_BARS = 36, 92
_BARS = " ▁▂▃▄▅▆▇█"
_TONE_COLUMNS = ("Documents", "Reprints", "Positive", "Negative", "Net tone")


def as_text(report: CoverageReport) -> str:
    lines = wrapped(report.title)
    lines += wrapped(f"{report.period} ({report.timezone}), beside {report.previous_period}.")
    totals = [
        (
            each.watch,
            *(f"{now.documents:,}", f"{before.documents:,}", change(each)),
            *(percent(now.share_of_voice), percent(before.share_of_voice)),
            *(net_tone(now.tone), net_tone(before.tone)),
        )
        for each in report.watches
        for now, before in [(each.current, each.previous)]
    ]
    columns = ("Watch", "Documents", "Before", "Change", "Share of voice", "Before", "Net tone", "Before")
    lines += _table(columns, totals)
    for coverage in report.watches:
        lines += _watch_text(coverage)
    return "\n".join([*lines, "", *wrapped(METHOD)])


def as_csv(report: CoverageReport) -> bytes:
    """One table of every figure, for a pivot table. `section` says what a row's `name` is."""
    rows: list[list[Cell]] = []
    for each in report.watches:
        parts: list[tuple[str, str, Figures]] = [
            ("period", report.period, each.current),
            ("previous period", report.previous_period, each.previous),
            *(("day", day.date, day) for day in each.days),
            *(("source", source.source, source) for source in each.sources),
            *((f"by {by.column}", row.group or UNLISTED, row) for by in each.breakdowns for row in by.groups),
        ]
        rows += [
            [each.watch, section, name, *(getattr(figures, column, None) for column in _CSV_FIGURES)]
            for section, name, figures in parts
        ]
    return write_table(["watch", "section", "name", *_CSV_FIGURES], rows)


_CSV_FIGURES = (*Figures.__struct_fields__, "share_of_voice")


def mentions_csv(mentions: Sequence[Mention]) -> bytes:
    """A row for each document, with its source's groups."""
    fields = [name for name in Mention.__struct_fields__ if name != "groups"]
    columns = list(dict.fromkeys(column for mention in mentions for column in mention.groups))
    rows = (
        [
            *(
                "; ".join(cell) if isinstance(cell := getattr(mention, name), list) else cell
                for name in fields
            ),
            *map(mention.groups.get, columns),
        ]
        for mention in mentions
    )
    return write_table([*fields, *(f"source_{column}" for column in columns)], rows)


def _watch_text(coverage: WatchCoverage) -> Iterator[str]:
    yield from ("", "", *wrapped(f"{coverage.watch.upper()}: {coverage.query}"), "")
    yield from wrapped(" ".join([summary(coverage), *coverage.notes]))
    if not coverage.current.documents:
        return
    days, size = coverage.days, -(-len(coverage.days) // MAX_BARS)
    counts = [sum(day.documents for day in days[at : at + size]) for at in range(0, len(days), size)]
    busiest = max(days, key=lambda day: day.documents)
    step = "by day" if size == 1 else f"in steps of {size} days"
    yield f"\nVolume {step}. The busiest day was {short_date(busiest.date)}, with {busiest.documents:,}."
    yield "  |" + "".join(_BARS[-(-8 * count // max(counts))] for count in counts) + "|"
    if coverage.developments:
        yield "\nTop developments"
    for each in coverage.developments:
        yield from wrapped(each.title, 2)
        voices = counted(each.voices, "independent source")
        yield f"    {short_date(each.date)} · {voices}  {web_link(each.url) or ''}".rstrip()
    for title, side in (("For", coverage.backing), ("Against", coverage.criticism)):
        if side.holders or side.quotes:
            yield f"\n{title}"
        for holder in side.holders:
            yield from _quotation(
                holder.quote, f"{holder.name}, in {counted(holder.documents, 'document')}: "
            )
        for quote in side.quotes:
            yield from _quotation(quote)
    if coverage.sources:
        reach = "" if coverage.reach is None else f" Summed reach: {coverage.reach:,}."
        voices = counted(coverage.voices, "independent voice")
        yield f"\n{counted(coverage.source_count, 'source')}, {voices}.{reach}"
        yield from _table(("Source", *_TONE_COLUMNS), [_cells(row.source, row) for row in coverage.sources])
    for by in coverage.breakdowns:
        rows = [_cells(row.group or UNLISTED, row) for row in by.groups[: max(len(coverage.sources), 10)]]
        yield from _table((by.column.replace("_", " ").capitalize(), *_TONE_COLUMNS), rows)


def _cells(name: str, row: Figures) -> tuple[str, ...]:
    counts = (row.documents, row.reprints, row.positive, row.negative)
    return name, *(f"{count:,}" for count in counts), net_tone(row.tone)


def _quotation(quote: Quotation, opening: str = "") -> list[str]:
    credit = f"{quote.document.source} · {short_date(quote.date)}"
    return [
        *wrapped(opening + quote.text, 2),
        f"    {one_line(credit)}  {web_link(quote.url) or ''}".rstrip(),
    ]


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column holds names, and the others numbers."""
    cells = [[one_line(row[0])[:NAME_WIDTH], *row[1:]] for row in (columns, *rows)]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return ["", *("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in cells)]
