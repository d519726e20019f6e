"""What users have said of their sources: owner, country, reach or any other column."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from agents.core.identity import UNKNOWN_SOURCE
from agents.core.tables import Table

OWNER, REACH = "owner", "reach"  # the two columns that have a meaning of their own
MAX_DESCRIBED = 50_000
# Sources that share one of these do not share an owner.
_NO_OWNER = frozenset(("", "none", "unknown", "independent", "private", "other", "various"))
_SITE = re.compile(r"(?:https?://)?(?:www\d?\.)?((?:[\w-]+\.)+[^\W\d_]{2,})/?")
_SECTION = re.compile(r"\s[-–—|>»]\s.*|:\s.*|\(.*")


class SourceAttributes(Struct):
    source: str  # as the user wrote it
    attributes: dict[str, str]  # by column, in lower case


# By `source_key`. The stories agent writes these, and any query may read them.
ATTRIBUTES: Table[SourceAttributes] = Table("stories.source-attributes", SourceAttributes, cached=4096)
PUBLISHERS: Table[str] = Table("stories.publishers", str)  # as users named them, by source


def source_key(name: str) -> str:
    """Equal for the ways of writing one name: "The Daily Post" and "daily post", or a site and its URL."""
    name = name.strip().casefold()
    if site := _SITE.fullmatch(name):
        return site[1]
    return re.sub(r"[^\w@]", "", name.removeprefix("the ")) or name


def without_section(name: str) -> str:
    """ "The Post - Opinion" gives "The Post"."""
    return _SECTION.sub("", name)


def row_of(rows: Mapping[str, SourceAttributes], source: str) -> SourceAttributes | None:
    """A source's own row, or else that of the outlet or site of which it is a section."""
    if not rows or source == UNKNOWN_SOURCE:
        return None
    return next((rows[key] for key in _keys(source) if key in rows), None)


def owner_of(rows: Mapping[str, SourceAttributes], source: str) -> str | None:
    """The voice that a source shares with all others of its owner."""
    row = row_of(rows, source)
    owner = row.attributes.get(OWNER, "") if row else ""
    return None if owner.casefold() in _NO_OWNER else source_key(owner)


def _keys(source: str) -> Iterator[str]:
    yield (key := source_key(source))
    yield source_key(without_section(source))
    while key.count(".") > 1:
        yield (key := key.partition(".")[2])
