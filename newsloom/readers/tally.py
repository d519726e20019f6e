"""Counts what is published, and shows it as intake will understand it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import msgspec

from agents.core.corrections import DeleteAccount, DeletePost, EditPost
from agents.core.identity import iso_time
from agents.core.inputs import Post
from agents.core.raw_json import JsonObject
from agents.intake.cleaning import clean
from agents.intake.fields import KIND_OF_TOPIC
from agents.intake.size import check_size
from newsloom.readers.records import Checked
from newsloom.wording import counted
from stream.errors import Rejection

REASONS_SHOWN = 10
_INPUT_NAMES = {"author": "platform_author", "alias": "alias_id"}
_DELETE_NOTICE = "delete notice"
_PLURALS = {"watch": "watches", "feedback": "feedback records"}


@dataclass
class Tally:
    kinds: Counter[str] = field(default_factory=Counter)
    rejected: int = 0
    undated: int = 0

    def add(self, record: Checked) -> str | None:
        """Count a record, and return the reason if intake will reject it."""
        try:
            if record.reason:
                raise Rejection(record.reason)
            posts = [clean(valid) for valid in record.valid if isinstance(valid, Post)]
            for post in posts:
                check_size(post.title, post.text)
        except Rejection as rejection:
            self.rejected += 1
            return str(rejection)
        self.undated += sum(not post.dated for post in posts)
        self.kinds[_DELETE_NOTICE if _is_delete_notice(record) else KIND_OF_TOPIC[record.input.topic]] += 1
        return None

    def counting(
        self,
        records: Iterable[Checked],
        warn: Callable[[str], None],
        advance: Callable[[int], None] = lambda count: None,
        *,
        keep_rejected: bool = True,
    ) -> Iterator[Checked]:
        """Adds each record as it passes, and warns of the first few that will be rejected."""
        for record in records:
            if (reason := self.add(record)) and self.rejected <= REASONS_SHOWN:
                warn(f"Rejected {record.input.sender}: {reason}.")
            advance(1)
            if keep_rejected or not reason:
                yield record

    def in_words(self) -> str:
        counts = (counted(count, kind, _PLURALS.get(kind)) for kind, count in self.kinds.most_common())
        return ", ".join(counts) or "no records"


def input_rows(record: Checked) -> list[JsonObject]:
    """The record in the documented input fields, so that a dry run's output can itself be published."""
    rows = []
    for valid in () if _is_delete_notice(record) else record.valid:
        row = {"kind": KIND_OF_TOPIC[record.input.topic]} | msgspec.to_builtins(valid)
        if isinstance(valid, Post):
            published_at = iso_time(valid.time) if valid.dated else None
            own = {
                _INPUT_NAMES.get(n, n): row[n] for n in row if row[n] and n not in ("ref", "time", "dated")
            }
            row = {"kind": valid.kind, **row["ref"], "published_at": published_at, **own, "text": valid.text}
            row |= {"entities": []} if valid.entities == [] else {}
        rows.append(row)
    return rows


def _is_delete_notice(record: Checked) -> bool:
    return isinstance(record.valid[0], DeletePost | DeleteAccount | EditPost)
