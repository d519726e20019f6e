"""Each pair's latest attitudes, by which a change is told from what went before."""

import re

from agents.core.identity import DAY, iso_time
from agents.core.storage import Storage
from agents.polarization.records import Observation
from agents.polarization.tables import RECENT, Recent
from agents.polarization.tally import Example

WINDOW_DAYS = 7  # what is recent
BASELINE_DAYS = 56  # the days before those, with which they are compared
TURN_DAYS = 28  # in which a relation may turn, and for which sentences are kept
MAX_EXAMPLES = 8  # of each sign
# An alert rests only on sentences with such a score. Most of the model's mistakes are weaker.
SURE, SURE_OF_PRONOUN = 0.62, 0.72
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_LONG_AGO = re.compile(
    r"\b(?:(?:years?|months|decades?) ago|last year|in the past|previously|ha[sdve]+ long)\b", re.I
)


class RecentAttitudes:
    def __init__(self, storage: Storage) -> None:
        self.rows = storage.table(RECENT)

    def add(self, key: str, time: int, found: list[Observation], examples: list[Example]) -> None:
        """Count one document's attitudes. Of each sign, a source's latest sentence is kept."""
        row = self.rows.get(key) or Recent()
        row.count(time // DAY, _attitudes(found), 1)
        today = max(row.days)
        row.days = {day: n for day, n in row.days.items() if today - day < WINDOW_DAYS + BASELINE_DAYS}
        held = sorted(
            (*row.examples, *(e for e in examples if e.holder and is_news(e))),
            key=lambda e: (e.time, e.named, abs(e.score)),
        )
        latest = {(e.document.source, e.score > 0): e for e in held if today - e.time // DAY < TURN_DAYS}
        ordered = sorted(latest.values(), key=lambda example: example.time)
        row.examples = [
            e for sign in (1, -1) for e in [e for e in ordered if e.score * sign > 0][-MAX_EXAMPLES:]
        ]
        self.rows[key] = row

    def remove(self, key: str, document: str, time: int, found: list[Observation]) -> dict[int, str]:
        """Remove a document's sentences, and take these observations back. Returns the texts by sentence."""
        if not (row := self.rows.get(key)):
            return {}
        texts = {e.sentence: e.text for e in row.examples if e.document.key == document}
        if texts or found:
            row.examples = [example for example in row.examples if example.document.key != document]
            row.count(time // DAY, _attitudes(found), -1)
            self.rows[key] = row
            if not row.days:
                del self.rows[key]
        return texts

    def move(self, key: str, into: str | None) -> None:
        moved = self.rows.pop(key)
        if into:
            row = self.rows.get(into) or Recent()
            for day, counts in moved.days.items():
                before = row.days.get(day, (0, 0))
                row.days[day] = before[0] + counts[0], before[1] + counts[1]
            row.examples += moved.examples
            self.rows[into] = row


def is_news(example: Example) -> bool:
    """Whether an alert may rest on it: the models are sure of it, and it does not recall an old event."""
    if abs(example.score) < (SURE if example.named else SURE_OF_PRONOUN):
        return False
    years = _YEAR.findall(example.text)
    if years and min(years) < iso_time(example.time - TURN_DAYS * DAY)[:4]:
        return False
    return not _LONG_AGO.search(example.text)


def _attitudes(found: list[Observation]) -> list[float]:
    return [observation.score for observation in found if observation.holder]
