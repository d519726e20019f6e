"""What other services call an article or a post, turned into input records."""

import re
from collections.abc import Callable, Iterable

from agents.intake.fields import Row
from agents.intake.shapes import bluesky, mastodon, news, wikipedia, x
from stream.errors import Rejection

# Each gives the records in a row, perhaps none, or None if the row is not of its shape.
_SHAPES: dict[str, Callable[[Row], Iterable[Row] | None]] = {
    "X": x.read,
    "Bluesky": bluesky.read,
    "Mastodon": mastodon.read,
    "MediaWiki": wikipedia.read,
    "a news API": news.read,
}
_LISTS = ("articles", "statuses", "tweets", "posts", "feed", "items", "results", "records", "data")
_OURS = ("story", "subject", "backfill")  # users may add these to a native record
_PRIVATE = re.compile(rb'"visibility"\s*:\s*"(?:private|direct)"|"protected"\s*:\s*true')


def unpack(row: Row) -> list[Row]:
    """The records in a row. One that is already an input record comes back as it is."""
    if row.get("visibility") in ("private", "direct"):
        return []
    for service, read in _SHAPES.items():
        try:
            records = read(row)
            if records is not None:
                return [record | _our_fields(row, record) for record in records]
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            fault = f"lacks {error}" if isinstance(error, KeyError) else "has a field of the wrong type"
            raise Rejection(f"it looks like a record from {service}, but {fault}") from error
    if not row.keys() & {"text", "body", "content", "headline", "action"}:
        for name in _LISTS:
            items = row.get(name)
            if isinstance(items, list) and all(isinstance(item, dict) for item in items):
                return [record for item in items for record in unpack(item)]
    return [row]


def looks_private(value: bytes) -> bool:
    """For bytes that cannot be read, and would otherwise be stored as a rejected record."""
    return _PRIVATE.search(value) is not None


def _our_fields(row: Row, record: Row) -> Row:
    return {} if "action" in record else {name: row[name] for name in _OURS if name in row}
