"""A briefing as text, Markdown or HTML."""

from collections.abc import Iterator
from typing import Literal

from newsloom.digest.blocks import Block, write_html, write_markdown, write_text
from newsloom.digest.briefing import Briefing, Credit, Item, Line
from newsloom.wording import ALONE, language_remark

Format = Literal["text", "markdown", "html"]
NOTHING = "Nothing new."
MAX_CREDITS = 4
_WRITERS = {"text": write_text, "markdown": write_markdown, "html": write_html}


def written(briefing: Briefing, format: Format) -> str:
    return _WRITERS[format](list(blocks_of(briefing)))


def blocks_of(briefing: Briefing) -> Iterator[Block]:
    yield Block("h1", briefing.title)
    yield Block("note", f"Time zone: {briefing.timezone.replace('_', ' ')}.")
    sections = {
        "Watches": briefing.watches,
        "Top stories": briefing.stories,
        "Polarization": briefing.polarization,
    }
    told = set[str | None]()
    for name, items in sections.items():
        if items:
            yield Block("h2", name)
        for item in items:
            yield from _item(item, told, items is briefing.watches)
            told.update(line.development for line in item.lines if line.development)
        if items is briefing.stories and briefing.note:
            yield Block("note", briefing.note)
    if not any(sections.values()):
        yield Block("note", NOTHING)


def _item(item: Item, told: set[str | None], is_watch: bool) -> Iterator[Block]:
    """A development is told once. `told` holds those that are above, under a watch."""
    yield Block("h3", item.title)
    if any(line.development in told for line in item.lines):
        yield Block("credit", "See an earlier watch, above." if is_watch else "See Watches, above.")
    for line in item.lines:
        if line.development not in told:
            if line.title and line.title != item.title:
                yield Block("h4", line.title)
            if line.text != line.title:
                yield Block("p", line.text)
            if line.later:
                yield Block("p", f"Since updated. {'; '.join(line.later)}.")
            yield _credits(line)
    if item.note:
        yield Block("note", item.note)


def _credits(line: Line) -> Block:
    credits = [Credit(line.source, line.url), *line.also]
    if rest := len(credits[MAX_CREDITS:]):
        credits[MAX_CREDITS:] = [Credit(f"and {rest:,} more", None)]
    remarks = [line.when, line.update and "Updates earlier news", line.stands_alone and ALONE]
    remarks.append(language_remark(line.lang, line.only_in))
    return Block("credit", " ".join(f"{remark}." for remark in remarks if remark), tuple(credits))
