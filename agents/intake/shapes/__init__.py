"""What other services call an article or a post, turned into input records."""

from collections.abc import Callable, Iterable

from agents.core.raw_json import JsonObject
from agents.intake.fields import usual_fields
from agents.intake.privacy import holds_private, is_private
from agents.intake.shapes import (
    bluesky,
    errors,
    feed_readers,
    mastodon,
    news,
    reddit,
    telegram,
    wikipedia,
    x,
    x_compliance,
    zeeschuimer,
)
from agents.intake.shapes.items import MALFORMED, Faulty, Item, each, fault_in
from stream.errors import Rejection

# Each gives the records in a row, perhaps none, or None if the row is not of its shape.
_SHAPES: dict[str, Callable[[JsonObject], Iterable[Item] | None]] = {
    "X's stream": x_compliance.read,
    "an API": errors.read,
    "Zeeschuimer": zeeschuimer.read,
    "Reddit": reddit.read,
    "Telegram": telegram.read,
    "a feed reader": feed_readers.read,
    "X": x.read,
    "Bluesky": bluesky.read,
    "Mastodon": mastodon.read,
    "MediaWiki": wikipedia.read,
    "a news API": news.read,
}
_LISTS = (
    "articles",
    "statuses",
    "tweets",
    "posts",
    "feed",
    "items",
    "results",
    "records",
    "data",
    "entries",
    "stories",
)
_ABOUT_A_LIST = ("description", "summary", "message")
_OURS = ("story", "subject", "backfill")  # users may add these to a native record


def unpack(row: JsonObject) -> list[Item]:
    """The records in a row. One that is already an input record comes back as it is."""
    if is_private(row):
        return []
    for service, read in _SHAPES.items():
        try:
            items = read(row)
            if items is not None:
                return [item if isinstance(item, Faulty) else item | _our_fields(row, item) for item in items]
        except Rejection as rejection:
            return [Faulty(row, str(rejection))]
        except MALFORMED as error:
            return [Faulty(row, fault_in(service, error))]
    listed = _list_in(row)
    if listed is not None:
        return list(each("an API", listed, unpack))
    return [] if holds_private(row) else [row]


def _list_in(row: JsonObject) -> list[object] | None:
    """The records in a row that only wraps a list. An article may have lists under the same names."""
    lists = [row[name] for name in _LISTS if isinstance(row.get(name), list)]
    if not lists or row.keys() & {"headline", "action"}:
        return None
    if "text" in usual_fields({name: row[name] for name in row if name not in _ABOUT_A_LIST}):
        return None
    filled = next((items for items in lists if any(isinstance(item, dict) for item in items)), None)
    is_empty_reply = not any(lists) and not usual_fields(row).keys() & {"text", "title"}
    return [] if is_empty_reply else filled


def _our_fields(row: JsonObject, record: JsonObject) -> JsonObject:
    return {} if "action" in record else {name: row[name] for name in _OURS if name in row}
