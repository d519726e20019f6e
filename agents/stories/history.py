"""The history of users' corrections, each with the records that would undo it."""

from typing import TYPE_CHECKING

from msgspec import Struct, structs

from agents.core import corrections as actions
from agents.core import labels
from agents.core.corrections import Correction, Undoable
from agents.core.documents import Document
from agents.core.events import Corrected
from agents.core.identity import DocRef, TweetIds, stable_id
from agents.core.storage import Storage
from agents.core.tables import Table
from agents.text.names import key_of
from stream.codec import encode

if TYPE_CHECKING:  # the commands read this table, and start faster without the store's numpy
    from agents.stories.store import StoryStore

MAX_STORIES = 1_000  # that one correction is listed under


class Recorded(Struct, omit_defaults=True):
    correction: Correction
    arrived: float
    undo: list[Correction] = []  # empty if it cannot be undone
    undone: float | None = None  # when
    stories: list[str] = []  # those that it changed, as they were before it
    # A merged story's title is not kept, since it may have to be forgotten. These two lead to it.
    name: str = ""  # the one that a user gave it
    headline: str = ""  # the `stable_id` of the key of the document whose headline it had


def subject_of(correction: Correction) -> str | None:
    """What a correction decides. A later one with the same subject replaces it."""
    match correction:
        case actions.Move():
            about = [correction.document.key]
        case actions.Rename():
            about = [correction.story]
        case actions.Mute():
            about = [correction.what, correction.name.casefold()]
        case actions.NamePublisher():
            about = sorted(correction.sources)
        case actions.HideEntity() | actions.RenameEntity() | actions.SetEntityType():
            about = [key_of(correction.entity)]
        case actions.MergeEntity():
            about = [key_of(correction.entity), key_of(correction.into)]
        case actions.SplitEntity():
            about = [correction.name.casefold()]
        case actions.RejectEdge():
            about = sorted(map(key_of, (correction.a, correction.b)))
        case actions.RejectEvidence(document=document, sentence=sentence):
            about = [*sorted(map(key_of, (correction.a, correction.b))), document.key, str(sentence)]
        case _:
            return None
    return stable_id(type(correction).__name__, *about)


def _owners(_: str, row: Recorded) -> list[str]:
    document = getattr(row.correction, "document", None)
    return labels.document(document, TweetIds()) if document else []


HISTORY: Table[Recorded] = Table(
    "stories.corrections",
    Recorded,
    keep=10_000,
    belongs_to=_owners,
    groups=lambda _, row: filter(None, [subject_of(row.correction)]),
    backfill_first=False,
)


class History:
    def __init__(self, storage: Storage, store: "StoryStore") -> None:
        self._rows, self._store = storage.table(HISTORY), store

    def record(self, event: Corrected) -> None:
        """Call it before the correction applies, while what it replaces can still be read."""
        correction, stories = event.correction, self._changed(event.correction)
        if isinstance(correction, labels.Removal):
            self._rows.remove(correction, "forgotten")
        if isinstance(correction, actions.Forget):  # no table may name what was forgotten
            correction = actions.Forget("", correction.id and "")
        elif isinstance(correction, actions.DescribeSources):
            correction = actions.DescribeSources({source: {} for source in correction.sources})
        elif not isinstance(correction, Undoable | actions.Merge):
            return  # feeds have a list of their own, and a platform's notices are no user's corrections
        if undoes := getattr(correction, "undoes", None):
            if row := self._rows.get(undoes):
                self._rows[undoes] = structs.replace(row, undone=row.undone or event.arrived)
            return
        key = stable_id(encode(correction), event.arrived, len(self._rows))[:8]
        undo: list[Correction] = [structs.replace(each, undoes=key) for each in self._inverse(correction)]
        row = Recorded(correction, event.arrived, undo, stories=stories)
        if isinstance(correction, actions.Merge) and (ended := self._store.catalog.get(correction.story)):
            row.name = ended.name or ""
            row.headline = stable_id(ended.title_from.key) if ended.title_from else ""
        self._rows[key] = row

    def _changed(self, correction: Correction) -> list[str]:
        archive = self._store.archive
        match correction:
            case actions.Forget():
                stories = {archive.entries[key].story for key in archive.reached_by(correction)}
                return sorted(stories)[:MAX_STORIES]
            case actions.Move(document=document) if document.key in archive.entries:
                return [archive.entries[document.key].story]
            case actions.Merge(story=story) | actions.Rename(story=story) | actions.Mute("story", story):
                return [story]
        return []

    def _inverse(self, correction: Correction) -> list[actions.UndoableCorrection]:
        store = self._store
        match correction:
            case actions.Move(document=document) if document.key in store.archive.entries:
                return [actions.Move(document, store.archive.entries[document.key].story)]
            case actions.Rename(story=story):
                row = store.catalog.get(story)
                return [actions.Rename(story, (row and row.name) or "")]
            case actions.NamePublisher(sources=sources):
                return [actions.NamePublisher(self._voice(s), (s,)) for s in sources]
            case actions.Mute(hours=hours) if hours != 0:
                return [structs.replace(correction, hours=0)]
            case actions.RenameEntity():
                return [structs.replace(correction, name=getattr(self._latest(correction), "name", ""))]
            case actions.SetEntityType():
                return [structs.replace(correction, type=getattr(self._latest(correction), "type", ""))]
        flag = actions.FLAGS.get(type(correction))
        return [structs.replace(correction, **{flag: not getattr(correction, flag)})] if flag else []  # type: ignore[list-item]

    def _voice(self, source: str) -> str:
        """The publisher that an article of this source would count as now."""
        ref = DocRef(source, "")
        return self._store.catalog.voice(
            Document(kind="article", ref=ref, time=0, arrived=0, lang="", sentences=[], features={})
        )

    def _latest(self, correction: Correction) -> Correction | None:
        rows = (self._rows[key] for key in self._rows.group(subject_of(correction) or ""))
        latest = max((row for row in rows if not row.undone), key=lambda row: row.arrived, default=None)
        return latest.correction if latest else None
