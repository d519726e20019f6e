"""A briefing as text, Markdown or HTML. In each, words from the news stay words."""

import re
import textwrap
from collections.abc import Iterator
from html import escape
from typing import Literal, NamedTuple

from newsloom.digest.briefing import Briefing, Credit, Item, Line
from newsloom.links import web_link
from newsloom.wording import ALONE

Format = Literal["text", "markdown", "html"]
NOTHING = "Nothing new."
MAX_CREDITS = 4
WIDTH = 100
_MARKDOWN = re.compile(r"[\\`*_{}\[\]<>#|~&!$]|^[-+]|(?<=\w):(?=//)|(?<=www)\.")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)])")
_STYLE = (
    "body{font:16px/1.5 system-ui,sans-serif;max-width:44rem;margin:2rem auto;padding:0 1rem}"
    "h1{font-size:1.6rem;line-height:1.2}h3,h4{margin:1.2rem 0 0;line-height:1.3}"
    "h3{padding-top:.8rem;border-top:1px solid #8885}p{margin:.2rem 0}small{opacity:.75}"
)


class Block(NamedTuple):
    """A heading or a paragraph. Every format writes the same blocks."""

    kind: Literal["h1", "h2", "h3", "h4", "p", "credit", "note"]
    text: str
    credits: tuple[Credit, ...] = ()


def as_text(briefing: Briefing) -> str:
    out = []
    for kind, text, credits in _blocks(briefing):
        indent = "  " if kind in ("h4", "p", "credit") else ""
        words = text.upper() if kind == "h2" else text
        out += [""] * (kind in ("h2", "h3", "h4", "note"))
        out += textwrap.wrap(
            _flat(words), WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
        )
        out += [f"    {_flat(c.source)}  {web_link(c.url) or ''}".rstrip() for c in credits]
    return "\n".join(out)


def as_markdown(briefing: Briefing) -> str:
    def literal(words: str) -> str:
        escaped = _MARKDOWN.sub(lambda mark: "\\" + mark[0], _flat(words))
        return _LIST_NUMBER.sub(lambda number: number[0] + "\\", escaped)

    def link(credit: Credit) -> str:
        url = web_link(credit.url)
        return f"[{literal(credit.source)}]({url})" if url else literal(credit.source)

    forms = {"h1": "# {}", "h2": "## {}", "h3": "### {}", "h4": "#### {}", "p": "{}"}
    out = []
    for kind, text, credits in _blocks(briefing):
        words = text and forms.get(kind, "*{}*").format(literal(text))
        out.append(f"{words} {', '.join(map(link, credits))}".strip())
    return "\n\n".join(out)


def as_html(briefing: Briefing) -> str:
    def link(credit: Credit) -> str:
        url = web_link(credit.url)
        return f'<a href="{escape(url)}">{escape(credit.source)}</a>' if url else escape(credit.source)

    head = f'<meta charset="utf-8"><meta name="color-scheme" content="light dark"><style>{_STYLE}</style>'
    head += '<meta name="viewport" content="width=device-width">'
    out = [f"<!doctype html>{head}<title>{escape(briefing.title)}</title>"]
    for kind, text, credits in _blocks(briefing):
        if kind in ("credit", "note"):
            out.append(f"<p><small>{escape(text)} {', '.join(map(link, credits))}</small></p>")
        else:
            out.append(f'<{kind} dir="auto">{escape(text)}</{kind}>')
    return "\n".join(out)


WRITERS = {"text": as_text, "markdown": as_markdown, "html": as_html}


def _blocks(briefing: Briefing) -> Iterator[Block]:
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
            yield from _item(item, told)
            told.update(line.development for line in item.lines if line.development)
        if items is briefing.stories and briefing.note:
            yield Block("note", briefing.note)
    if not any(sections.values()):
        yield Block("note", NOTHING)


def _item(item: Item, told: set[str | None]) -> Iterator[Block]:
    """A development is told once. `told` holds those that are above, under a watch."""
    yield Block("h3", item.title)
    if any(line.development in told for line in item.lines):
        yield Block("credit", "See Watches, above.")
    for line in item.lines:
        if line.development not in told:
            if line.title and line.title != item.title:
                yield Block("h4", line.title)
            if line.text != line.title:
                yield Block("p", line.text)
            yield _credits(line)
    if item.note:
        yield Block("note", item.note)


def _credits(line: Line) -> Block:
    credits = [Credit(line.source, line.url), *line.also]
    if rest := len(credits[MAX_CREDITS:]):
        credits[MAX_CREDITS:] = [Credit(f"and {rest:,} more", None)]
    remarks = [line.when, line.update and "Updates earlier news", line.stands_alone and ALONE]
    return Block("credit", " ".join(f"{remark}." for remark in remarks if remark), tuple(credits))


def _flat(words: str) -> str:
    return " ".join(words.split())
