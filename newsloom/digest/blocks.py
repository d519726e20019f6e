"""Headings and paragraphs, written as text, Markdown or HTML. In each, words from the news stay words."""

import re
import sys
import textwrap
from collections.abc import Sequence
from html import escape
from typing import Literal, NamedTuple

from newsloom.digest.briefing import Credit
from newsloom.links import web_link
from newsloom.wording import one_line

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


def wrapped(text: str, indent: int = 0, width: int | None = WIDTH) -> list[str]:
    space = " " * indent
    return textwrap.wrap(
        one_line(text),
        width or sys.maxsize,
        initial_indent=space,
        subsequent_indent=space,
        break_on_hyphens=False,
    )


def write_text(blocks: Sequence[Block], width: int | None = WIDTH) -> str:
    """With no `width`, each paragraph is one line, for a program that wraps it itself."""
    out = []
    for kind, text, credits in blocks:
        indent = 2 if kind in ("h4", "p", "credit") else 0
        words = text.upper() if kind == "h2" else text
        out += [""] * (kind in ("h2", "h3", "h4", "note"))
        out += wrapped(words, indent, width)
        out += [f"    {one_line(c.source)}  {web_link(c.url) or ''}".rstrip() for c in credits]
    return "\n".join(out)


def write_markdown(blocks: Sequence[Block]) -> str:
    def literal(words: str) -> str:
        escaped = _MARKDOWN.sub(lambda mark: "\\" + mark[0], one_line(words))
        return _LIST_NUMBER.sub(lambda number: number[0] + "\\", escaped)

    def link(credit: Credit) -> str:
        url = web_link(credit.url)
        return f"[{literal(credit.source)}]({url})" if url else literal(credit.source)

    forms = {"h1": "# {}", "h2": "## {}", "h3": "### {}", "h4": "#### {}", "p": "{}"}
    out = []
    for kind, text, credits in blocks:
        words = text and forms.get(kind, "*{}*").format(literal(text))
        out.append(f"{words} {', '.join(map(link, credits))}".strip())
    return "\n\n".join(out)


def write_html(blocks: Sequence[Block]) -> str:
    def link(credit: Credit) -> str:
        url = web_link(credit.url)
        return f'<a href="{escape(url)}">{escape(credit.source)}</a>' if url else escape(credit.source)

    head = f'<meta charset="utf-8"><meta name="color-scheme" content="light dark"><style>{_STYLE}</style>'
    head += '<meta name="viewport" content="width=device-width">'
    out = [f"<!doctype html>{head}<title>{escape(blocks[0].text)}</title>"]
    for kind, text, credits in blocks:
        if kind in ("credit", "note"):
            out.append(f"<p><small>{escape(text)} {', '.join(map(link, credits))}</small></p>")
        else:
            out.append(f'<{kind} dir="auto">{escape(text)}</{kind}>')
    return "\n".join(out)
