"""Where a rejected record is sent again."""

from contextlib import suppress

from agents.registry import ANALYSES
from stream.codec import decode
from stream.topics import Rejected, partition_of
from stream.view import View


def partition_now(rejected: Rejected, view: View) -> int:
    """Its own partition, unless the partitions have been raised since and its key belongs to another."""
    analysis = next((a for a in ANALYSES if a.topic.name == rejected.topic and a.topic.partitioned), None)
    if analysis:
        with suppress(Exception):  # it may have been rejected because it cannot be read
            keys = analysis.key(decode(rejected.bytes, analysis.topic.type))
            places = {
                partition_of(key, view.partitions)
                for key in ([keys] if isinstance(keys, str) else keys or ())
            }
            if len(places) == 1:
                return places.pop()
    return rejected.partition
