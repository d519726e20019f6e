"""Keeps apart the articles that share a guid or a link, but tell different news.

A record that gives an `id` is taken at its word, so a second one with that id is always an edit.
"""

from collections import Counter, OrderedDict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar
from zlib import crc32

from agents.core.identity import stable_id
from agents.core.raw_json import JsonObject
from agents.intake.fields import plain_name, usual_fields
from agents.text.urls import canonical_url
from newsloom.readers.wording import stems

REMEMBERED = 50_000  # of a file's guids and links
_BITS, _LEAD_CHARACTERS = 512, 300
_FEWEST_WORDS, _LEAST_SHARED = 6, 0.25
Row = TypeVar("Row")


class Version(NamedTuple):
    """The latest article under a guid or link."""

    suffix: str  # of its id
    words: str  # one bit for each word of its title and lead, in hexadecimal


class _Article(NamedTuple):
    name: str  # its guid, or else its link
    url: str | None
    title: str
    text: str
    source: str

    @property
    def key(self) -> str:
        return stable_id(ascii([self.source, self.name]))

    @property
    def suffix(self) -> str:
        return "#" + stable_id(ascii([self.url, self.title, self.text]))[:8]


class Identities:
    def __init__(self, known: Mapping[str, Version] | None = None, capacity: int = REMEMBERED) -> None:
        self.known, self._capacity = OrderedDict(known or {}), capacity

    def of_feed(self, rows: Sequence[Row]) -> list[Row | JsonObject]:
        """A feed lists an article once, so entries that differ are different articles, however alike."""
        articles = [_article(row) if isinstance(row, dict) else None for row in rows]
        distinct = set(filter(None, articles))
        names, links = Counter(a.key for a in distinct), Counter((a.key, a.url) for a in distinct)
        named: list[Row | JsonObject] = []
        for row, article in zip(rows, articles, strict=True):
            if article and isinstance(row, dict):
                suffix, link = article.suffix if names[article.key] > 1 else None, None
                if article.url and article.url != article.name and links[article.key, article.url] == 1:
                    link = stable_id(article.key, article.url)
                    suffix = suffix and "#" + stable_id(article.url)[:8]  # the same through its edits
                named.append(self._named(row, article, suffix, link))
            else:
                named.append(row)
        return named

    def of_row(self, row: JsonObject) -> JsonObject:
        """The row, with an id of its own if it shares few words with the last one under its guid or link."""
        article = _article(row)
        return self._named(row, article, None) if article else row

    def _named(
        self, row: JsonObject, article: _Article, suffix: str | None, link: str | None = None
    ) -> JsonObject:
        """Under `link`, an entry keeps its id while others with its guid enter and leave the feed."""
        found = stems(f"{article.title} {article.text[:_LEAD_CHARACTERS]}")
        words = sum({1 << crc32(stem.encode()) % _BITS for stem in found})
        before = self.known.pop(article.key, Version("", "0"))
        if link and (own := self.known.pop(link, None)):
            before, suffix = own, None
        suffix = suffix or (article.suffix if _differ(words, int(before.words, 16)) else before.suffix)
        for key in filter(None, (article.key, link)):
            self.known[key] = Version(suffix, f"{words:x}")
        while len(self.known) > self._capacity:
            self.known.popitem(last=False)
        return row | {"id": article.name + suffix} if suffix else row


def _article(row: JsonObject) -> _Article | None:
    fields = usual_fields(row)
    guid = next((row[name] for name in row if plain_name(name) == "guid"), None)
    if fields.get("id", guid) != guid or not fields.keys() & {"title", "text"}:
        return None
    url = canonical_url(str(fields.get("url", "")))
    name = str(fields.get("id") or url or "").strip()
    title, text, source = (str(fields.get(field, "")) for field in ("title", "text", "source"))
    return _Article(name, url, title, text, source) if name else None


def _differ(ours: int, theirs: int) -> bool:
    fewer = min(ours.bit_count(), theirs.bit_count())
    return fewer >= _FEWEST_WORDS and (ours & theirs).bit_count() < _LEAST_SHARED * fewer
