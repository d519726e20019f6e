"""MediaWiki's extracts, which become references."""

import re

from agents.core.raw_json import JsonObject
from agents.intake.markup import has_markup, html_to_text

_HEADING = re.compile(r"^==.*==[^\S\n]*$|<h\d[^<>]*>.{0,300}?</h\d>", re.MULTILINE)


def read(row: JsonObject) -> list[JsonObject] | None:
    query = row.get("query")
    if not (isinstance(query, dict) and "pages" in query):
        return None
    pages = query["pages"].values() if isinstance(query["pages"], dict) else query["pages"]
    return [
        {
            "kind": "reference",
            "subject": page["title"],
            "text": _prose(page.get("extract", "")),
            "lang": page.get("pagelanguage"),
        }
        for page in pages
        if "missing" not in page and "invalid" not in page
    ]


def _prose(extract: str) -> str:
    text = _HEADING.sub("", extract)
    return html_to_text(text) if has_markup(text) else re.sub(r"\n{3,}", "\n\n", text).strip()
