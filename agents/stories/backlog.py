"""The retained documents that a new analysis (see `catch_up.py`) or a new watch has yet to be sent."""

from collections.abc import Sequence

from msgspec import Struct

from agents.core.analysis import Analysis
from agents.core.documents import Document
from agents.core.events import CatchUpDue, Event, Extracted
from agents.core.stories import DOCUMENTS
from agents.core.tables import Table
from agents.core.topics import ACCEPTED
from stream.agent import Context
from stream.codec import encode
from stream.topics import Input
from stream.view import View


class Unsent(Struct, omit_defaults=True):
    analyses: list[str]
    live: bool = False  # it arrived during the catch-up, and may raise alerts
    parsed: bool = False  # intake has run these analyses' `extract` on it


class Round(Struct):
    """The documents that are being parsed again."""

    number: int
    analyses: list[str]  # all that are catching up
    keys: list[str]
    awaited: int  # the partitions whose `RoundEnd` has not come back
    intake_knows: bool = False  # a round has ended, so live documents come with the new features


Place = tuple[int, str]  # a document's time and key


class Scan(Struct):
    """How far `rematch.py` has tried a watch on the retained documents."""

    done: Place | None
    last: Place
    skipped: list[int]  # fingerprints of the keys of those that arrived after the watch


SCANS: Table[Scan] = Table("stories.scans", Scan, cached=4096)  # by watch
SCAN_ROUND: Table[int] = Table("stories.scan-round", int)  # one row
KNOWN: Table[bool] = Table("stories.analyses", bool)  # by name, every analysis that the state has had
# Two queues of documents, by key. The first is sent before the second.
RECENT: Table[Unsent] = Table("stories.unsent-recent", Unsent)
OLDER: Table[Unsent] = Table("stories.unsent-older", Unsent)
ROUND: Table[Round] = Table("stories.round", Round)  # one row, for as long as a catch-up lasts
ADDED_FEATURES: Table[Extracted] = Table("stories.added-features", Extracted)  # by document


class Backlog:
    def __init__(self, context: Context) -> None:
        self.recent, self.older = context.table(RECENT), context.table(OLDER)

    def get(self, key: str) -> Unsent | None:
        return self.recent.get(key) or self.older.get(key)

    def pop(self, key: str) -> Unsent | None:
        return self.recent.pop(key, None) or self.older.pop(key, None)

    def recipients(self, event: Event, analyses: Sequence[Analysis]) -> Sequence[Analysis]:
        """An analysis hears nothing of a document before its turn, and then gets it as it is by then."""
        document = getattr(event, "document", None) if self.recent or self.older else None
        unsent = document and self.get((document.ref if isinstance(document, Document) else document).key)
        return [each for each in analyses if each.name not in unsent.analyses] if unsent else analyses


def catch_up_due(analyses: Sequence[str], view: View) -> list[Input]:
    """The record that begins a catch-up on an idle service, or resumes one whose records have expired."""
    new = set(analyses).difference(view.keys(KNOWN))
    due = view.count(ROUND) or view.count(SCANS) or (new and view.count(DOCUMENTS))
    return [Input(ACCEPTED.name, encode(CatchUpDue()))] if due else []
