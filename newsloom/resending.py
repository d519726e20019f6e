"""Gives rejected records a second chance, once their cause is mended."""

from collections.abc import Sequence

from stream.engine import Engine
from stream.topics import Input, Rejected


def resend_rejected(engine: Engine, records: Sequence[Rejected]) -> tuple[int, list[str]]:
    """How many were sent, and why the others were not. None is sent twice, lest it be counted twice."""
    resent = engine.notes(f"resent:{engine.generation}")
    sent, skipped = 0, []
    for record in records:
        if record.id in resent:
            skipped.append(f"{record.id} has been sent again already.")
        elif record.size > len(record.bytes):
            skipped.append(f"{record.id} was too large to keep whole. Publish it again from its source.")
        else:
            engine.send([Input(record.topic, record.bytes, sender=record.sender, partition=record.partition)])
            resent[record.id] = ""
            sent += 1
    return sent, skipped
