"""Where a rejected record is sent again."""

from contextlib import suppress
from math import gcd

from agents.registry import ANALYSES
from stream.codec import decode
from stream.engine import Engine
from stream.placement import PARTITION_NOTES
from stream.topics import Input, Rejected, in_shares, partition_of


def inputs_for(rejected: Rejected, engine: Engine) -> list[Input]:
    """One for its own partition or, if their number has been raised, one for each that took over its keys.

    The old partitions that accepted the record have handled its other keys, so `shares` leaves those out.
    """
    analysis = next((a for a in ANALYSES if a.topic.name == rejected.topic and a.topic.partitioned), None)
    if not analysis:
        return [Input(rejected.topic, rejected.bytes, sender=rejected.sender, partition=rejected.partition)]
    count, places = engine.view.partitions, {rejected.partition}
    # Release 0.1.0 noted no shares.
    shares = rejected.shares or (
        (rejected.partition, int(engine.notes(PARTITION_NOTES).get("first", count))),
    )
    with suppress(Exception):  # it may have been rejected because it cannot be read
        keys = analysis.key(decode(rejected.bytes, analysis.topic.type))
        if keys is None:  # it is for every key, so it goes wherever one of those shares can now be
            places = {p for p in range(count) if all((p - old) % gcd(count, of) == 0 for old, of in shares)}
        elif own := [key for key in ([keys] if isinstance(keys, str) else keys) if in_shares(key, shares)]:
            places = {partition_of(key, count) for key in own}
    return [Input(rejected.topic, rejected.bytes, partition=place, shares=shares) for place in sorted(places)]
