"""Changelogs: public, compacted topics that each follow a table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from stream.codec import encode
from stream.tables import Table
from stream.topics import MAX_RECORD_BYTES, NULL, Topic


def _whole(row: Any) -> Any:
    return row


@dataclass(frozen=True)
class Changelog:
    """Publishes each row of a table under its key whenever it changes, and a null value when it is deleted.

    So whoever reads the topic from its start, and keeps the latest value of each key, has the table.
    """

    name: str  # of the topic, after the prefix
    table: Table[Any]
    record: Callable[[Any], Any] = _whole  # what is published of a row; None withdraws it

    def topic(self, partitioned: bool) -> Topic[Any]:
        """It has the partitions of its table, so each has one writer."""
        return Topic(f"{self.name}.changelog", Any, partitioned, public=True, compacted=True, alias=self.name)

    def value(self, row: Any) -> bytes:
        """The JSON to publish for a row, or for None if the row was deleted."""
        data = NULL if row is None else encode(self.record(row))
        if len(data) > MAX_RECORD_BYTES:
            raise ValueError(f"a record for {self.name} would be {len(data):,} bytes, over the limit")
        return data
