"""A briefing as text, Markdown or HTML. In each, words from the news stay words."""

import re
import textwrap
from collections.abc import Iterator
from html import escape
from typing import Literal

from newsloom.digest.briefing import Briefing, Item
from newsloom.links import web_link

Format = Literal["text", "markdown", "html"]
NOTHING = "Nothing new."
_MARKDOWN = re.compile(r"[\\`*_{}\[\]<>#|~&!$]|^[-+]|(?<=\d)[.)](?= )|(?<=\w):(?=//)|(?<=www)\.")
_STYLE = (
    "body{font:16px/1.5 system-ui,sans-serif;max-width:44rem;margin:2rem auto;padding:0 1rem}"
    "h3{margin-bottom:0}small{opacity:.7}li{margin:.4rem 0}"
)


def as_text(briefing: Briefing) -> str:
    out = [_heading(briefing)]
    for name, items in _sections(briefing):
        out += ["", name.upper()]
        for item in items:
            out += ["", _flat(item.title), f"  {item.note}{f', story {item.story}' if item.story else ''}"]
            for line in item.lines:
                out.append(
                    textwrap.fill(_flat(line.text), 100, initial_indent="  - ", subsequent_indent="    ")
                )
                out.append(f"    {line.source}  {web_link(line.url) or ''}".rstrip())
    return "\n".join(out if len(out) > 1 else [*out, "", NOTHING])


def as_markdown(briefing: Briefing) -> str:
    def text(words: str) -> str:
        return _MARKDOWN.sub(lambda mark: "\\" + mark[0], _flat(words))

    out = [f"# {_heading(briefing)}"]
    for name, items in _sections(briefing):
        out += ["", f"## {name}"]
        for item in items:
            out += ["", f"### {text(item.title)}", "", f"*{text(item.note)}*", ""]
            for line in item.lines:
                source = (
                    f"[{text(line.source)}]({link})" if (link := web_link(line.url)) else text(line.source)
                )
                out.append(f"- {text(line.text)} ({source})")
    return "\n".join(out if len(out) > 1 else [*out, "", NOTHING])


def as_html(briefing: Briefing) -> str:
    out = []
    for name, items in _sections(briefing):
        out.append(f"<h2>{name}</h2>")
        for item in items:
            out.append(f"<h3>{escape(item.title)}</h3>\n<small>{escape(item.note)}</small>\n<ul>")
            for line in item.lines:
                source, link = escape(line.source), web_link(line.url)
                credit = f'<a href="{escape(link)}">{source}</a>' if link else source
                out.append(f"<li>{escape(line.text)} <small>{credit}</small></li>")
            out.append("</ul>")
    head = f'<meta charset="utf-8"><meta name="color-scheme" content="light dark"><style>{_STYLE}</style>'
    heading = _heading(briefing)
    return "\n".join(
        [f"<!doctype html>{head}<title>{heading}</title>", f"<h1>{heading}</h1>", *(out or [NOTHING])]
    )


WRITERS = {"text": as_text, "markdown": as_markdown, "html": as_html}


def _heading(briefing: Briefing) -> str:
    return f"Briefing since {briefing.since}"


def _sections(briefing: Briefing) -> Iterator[tuple[str, list[Item]]]:
    named = {
        "Watches": briefing.watches,
        "Top stories": briefing.stories,
        "Polarization": briefing.polarization,
    }
    return ((name, items) for name, items in named.items() if items)


def _flat(words: str) -> str:
    return " ".join(words.split())
