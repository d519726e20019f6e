"""HTML to plain text. It edits the text in place of building a tree, so that offsets can follow."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from html.entities import html5

from agents.intake.draft import Draft, Edit

_BLOCKS = "p div li ul ol dl dt dd h1 h2 h3 h4 h5 h6 blockquote pre table tr hr section article main header"
_ASIDES = (
    "head nav aside footer figure figcaption noscript iframe svg button select template video audio dialog"
)
_BREAKS = dict.fromkeys(f"{_BLOCKS} {_ASIDES}".split(), "\n\n") | {"br": "\n", "td": " ", "th": " "}
_NOT_CONTENT = frozenset(_ASIDES.split())

_SURELY_MARKUP = re.compile(
    r"</[a-z][a-z0-9]*>|<(?:p|br|hr|div|li|html|body) ?/?>|<[a-z][a-z0-9]* [a-z-]+=[^<>]*>|<!--|<!doctype",
    re.IGNORECASE,
)
_LAID_OUT = re.compile(r"<(?:p|br|div)[\s/>]", re.IGNORECASE)
_TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?P<code>script|style)[\s>].*?(?:</(?P=code)\s*>|\Z)|<!\[CDATA\[|\]\]>|<[!?][^<>]*+>"
    r"""|<(?P<closes>/?)(?P<name>[a-z][\w:-]*+)(?P<attributes>\s(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+)?/?>""",
    re.IGNORECASE | re.DOTALL,
)
_BOILERPLATE_CLASS = re.compile(
    r"""\b(?:class|id|role)=["']?(?:[^"'=]{0,200} )?(?:cookie|consent|gdpr|newsletter|sidebar|related|share"""
    r"|sharing|social|advert|ad\b|promo|comments|breadcrumb|navigation|complementary|most-?(?:read|popular))",
    re.IGNORECASE,
)
_MOST_OF_A_PAGE = 0.7  # an element this large is the content, whatever its class says
_ENTITY = re.compile(r"&(?:amp;)?(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_WRAPPED_LINE = re.compile(r"(?<!\s)[^\S\n]*+\n[^\S\n]*+(?!\s)")
_GAP = re.compile(r"\s{2,}|[^\S \n]")
_MARGINS = re.compile(r"\A\s+|(?<!\s)\s++\Z")


def html_to_text(markup: str) -> str:
    draft = Draft(markup)
    strip_tags(draft)
    unescape(draft)
    tidy(draft)
    return draft.text


def has_markup(text: str) -> bool:
    """Whether the text is surely HTML. `a < b` and `<name@example.org>` are not."""
    return "<" in text and _SURELY_MARKUP.search(text) is not None


def strip_tags(draft: Draft) -> None:
    """Blocks become paragraphs. Scripts, menus, sidebars and captions go with all that they hold."""
    if _LAID_OUT.search(draft.text):
        draft.replace(_WRAPPED_LINE, " ")
    draft.edit(_tag_edits(draft.text))


def unescape(draft: Draft) -> None:
    """Decode HTML entities, but only those that end in a semicolon, so that `?a=1&copy=2` stays as it is."""
    if "&" in draft.text:
        draft.replace(_ENTITY, _character)


def tidy(draft: Draft) -> None:
    """Close the gaps that edits left."""
    draft.replace(_GAP, lambda gap: "\n" * min(2, gap.count("\n")) or " ")
    draft.replace(_MARGINS, "")


def _character(entity: str) -> str:
    name = entity[1:].removeprefix("amp;") or "amp;"  # feeds often escape twice
    if name.startswith("#") or name in html5:
        return html.unescape(f"&{name}")
    return f"&{name}"


def _tag_edits(text: str) -> Iterator[Edit]:
    tokens = list(_TOKEN.finditer(text))
    element_ends: dict[int, int] = {}
    opened: defaultdict[str, list[int]] = defaultdict(list)
    for token in tokens:
        name = (token["name"] or "").lower()
        if not token["closes"]:
            opened[name].append(token.start())
        elif opened[name]:
            element_ends[opened[name].pop()] = token.end()
    at = 0
    for token in tokens:
        start, name = token.start(), (token["name"] or "").lower()
        if start >= at:
            end = element_ends.get(start, token.end())
            is_boilerplate = name in _NOT_CONTENT or (
                end - start < _MOST_OF_A_PAGE * len(text)
                and _BOILERPLATE_CLASS.search(token["attributes"] or "")
            )
            at = end if is_boilerplate else token.end()
            yield start, at, _BREAKS.get(name, "")
