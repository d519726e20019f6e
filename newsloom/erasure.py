"""Tells the workers when text has been forgotten, and which references are withdrawn."""

from contextlib import suppress
from functools import partial

from agents.core import raw_json
from agents.core.corrections import Forget
from agents.core.identity import REFERENCE_SOURCE, subject_key
from agents.core.inputs import Reference
from agents.core.topics import CORRECTIONS, REFERENCES
from agents.intake.fields import usual_fields
from agents.intake.rejections import FORGOTTEN
from agents.intake.validation import Part, parts_of
from agents.stories.tables import DELETED_POSTS, TOMBSTONES
from newsloom.settings import Settings
from stream.errors import Rejection
from stream.kafka.erasure import Erasure
from stream.kafka.withdrawal import Filter


def erasure(settings: Settings) -> Erasure:
    return Erasure(
        seconds=settings.erase_minutes * 60,
        tables=(TOMBSTONES, DELETED_POSTS, FORGOTTEN),
        requests=CORRECTIONS,
        topic=REFERENCES,
        filter_for=reference_filter,
    )


def reference_filter(correction: bytes, asked: float) -> Filter | None:
    for part in parts_of(CORRECTIONS.name, correction, int(asked)):
        if isinstance(part.record, Forget) and part.record.source == REFERENCE_SOURCE:
            return partial(_without, part.record.id, asked)
    return None


def _without(subject: str | None, asked: float, value: bytes, arrived: float) -> list[bytes]:
    """A record may hold several pages, as a reply of Wikipedia's does. The others each get their own."""
    if arrived > asked:
        return [value]
    if subject is None:
        return []
    parts = parts_of(REFERENCES.name, value, int(arrived))
    kept = [part for part in parts if subject_key(_subject(part)) != subject_key(subject)]
    return [value] if len(kept) == len(parts) else [part.value for part in kept]


def _subject(part: Part) -> str:
    if isinstance(part.record, Reference):
        return part.record.subject
    # A reference that was rejected, as too long say, is on the topic all the same.
    with suppress(ValueError, RecursionError, Rejection):
        if isinstance(row := raw_json.loads(part.value), dict):
            fields = usual_fields(row)
            return str(fields.get("subject", fields.get("title", "")))
    return ""
