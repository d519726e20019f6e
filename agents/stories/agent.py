"""The one point of order: every accepted record passes through here on its way to the analyses."""

from collections.abc import Sequence

from msgspec import structs

from agents.core.analysis import Analysis
from agents.core.corrections import (
    DeleteAccount,
    DeletePost,
    Forget,
    Merge,
    Move,
    Mute,
    NamePublisher,
    Rename,
)
from agents.core.documents import Document
from agents.core.events import Accepted, Corrected, FeedbackGiven, StoryMerged, WatchSet
from agents.core.identity import DocRef, stable_id
from agents.core.inputs import Feedback
from agents.core.mentions import IndexedRows, mentions_of
from agents.core.settings import CommonConfig
from agents.core.stories import Story
from agents.stories.feedback import keep_feedback
from agents.stories.filing import Filing, founded_id
from agents.stories.forgetting import Forgetting
from agents.stories.matching import Model, shipped_model
from agents.stories.newsroom import Newsroom
from agents.stories.tables import WAITING, Waiting
from stream.agent import Agent, Context

MAX_WAITING = 50_000  # documents and stories that are waited for
MAX_WAITING_FEEDBACK = 2_000  # for one document


class StoriesAgent(Agent[Accepted]):
    def __init__(
        self,
        context: Context,
        config: CommonConfig,
        analyses: Sequence[Analysis] = (),
        model: Model | None = None,
    ) -> None:
        self._room = Newsroom(context, config, model or shipped_model(), analyses)
        self._filing, self._forgetting = Filing(self._room), Forgetting(context, self._room)
        self._waiting = IndexedRows(context, WAITING, _mentions, MAX_WAITING)

    def process(self, record: Accepted) -> None:
        match record:
            case Document():
                self._take(record)
            case FeedbackGiven():
                self._give(record.feedback)
            case Corrected(correction=Forget() as what):
                self._forgetting.forget(what, record.arrived)
                for name in self._waiting.mentioning(what):
                    del self._waiting[name]
            case Corrected(correction=DeletePost(id=post_id)):
                self._forgetting.delete_post(post_id, record.arrived)
            case Corrected(correction=DeleteAccount() as account):
                self._forgetting.delete_account(account, record.arrived)
            case Corrected(correction=Move() | Merge() | Rename() as correction):
                self._correct(correction)
                self._room.tell(record)
            case Corrected(correction=Mute(what="story") as mute):
                self._mute(mute, record.arrived)
            case Corrected(correction=NamePublisher(name=name, sources=sources)):
                self._room.catalog.name_publisher(name, sources)
                self._room.tell(record)
            case WatchSet():
                self._room.set_watch(record.id, record.query)
                self._room.tell(record)
            case _:
                self._room.tell(record)
        self._room.expire()

    def _take(self, document: Document) -> None:
        room, ref = self._room, document.ref
        if ref.key in room.archive.cards:
            self._filing.edit(document)
            return
        waiting = self._waiting.pop(_for_document(ref), None) or Waiting()
        if self._forgetting.bars(document):
            return
        moves = [correction for correction in waiting.corrections if isinstance(correction, Move)]
        self._filing.file(document, self._destination(moves[-1]) if moves else None)
        if self._waiting:
            story, founded = room.archive.cards[ref.key].story, founded_id(ref)
            # On a rebuild, the document after which a story was named may not be its first any more.
            if _for_story(founded) in self._waiting and room.catalog.get(founded) is None:
                room.catalog.alias(founded, story)
                room.tell(StoryMerged(founded, story))
            self._release(story, founded)
        for feedback in waiting.feedback:
            self._give(feedback)

    def _give(self, feedback: Feedback) -> None:
        if feedback.document.key in self._room.archive.cards:
            row = self._room.archive[feedback.document.key]
            keep_feedback(self._room.archive, feedback, row)
            self._room.tell(FeedbackGiven(feedback, row.document, row.story))
        else:
            waiting = self._waiting.get(_for_document(feedback.document)) or Waiting()
            waiting.feedback = [*waiting.feedback, feedback][-MAX_WAITING_FEEDBACK:]
            self._waiting[_for_document(feedback.document)] = waiting

    def _correct(self, correction: Move | Merge | Rename) -> None:
        room = self._room
        if isinstance(correction, Move):
            self._move(correction)
        elif (story := self._find(correction.story)) is None:
            self._wait(_for_story(room.catalog.resolve(correction.story)), correction)
        elif isinstance(correction, Rename):
            story.name = correction.title.strip() or None
            room.catalog.save(story)
        elif (survivor := self._find(correction.into)) is None:
            self._wait(_for_story(room.catalog.resolve(correction.into)), correction)
        elif survivor.id != story.id:
            survivor.pinned = True
            room.merge(story, survivor)

    def _mute(self, mute: Mute, arrived: float) -> None:
        if story := self._find(mute.name):
            mute = structs.replace(mute, name=story.id)
        else:  # so that the mute follows, if the story comes under another id
            self._waiting.setdefault(_for_story(mute.name), Waiting())
        self._room.tell(Corrected(mute, arrived))

    def _move(self, move: Move) -> None:
        room, key = self._room, move.document.key
        if key not in room.archive.cards:
            self._wait(_for_document(move.document), move)
            return
        target = room.story_for(self._destination(move), room.archive[key].document)
        if target.id != room.archive.cards[key].story:
            target.pinned = True
            room.move([key], target)
            self._release(target.id)

    def _destination(self, move: Move) -> str:
        if move.story is not None:
            story = self._find(move.story)
            return story.id if story else move.story
        name = stable_id("moved", move.document.key)
        # It may have been moved out before, and that story merged or joined by others since.
        while self._room.catalog.resolve(name) != name or any(
            key != move.document.key and not self._room.archive.cards[key].original
            for key in self._room.archive.members(name)
        ):
            name = stable_id("moved", name)
        return name

    def _find(self, name: str) -> Story | None:
        """The story of that id; after a rebuild, that of the document after which it was named."""
        room = self._room
        if story := room.catalog.get(name):
            return story
        if (key := room.archive.founder(name)) and (story := room.catalog.get(room.archive.cards[key].story)):
            room.catalog.alias(room.catalog.resolve(name), story.id)
            return story
        return None

    def _wait(self, name: str, correction: Move | Merge | Rename) -> None:
        waiting = self._waiting.get(name) or Waiting()
        waiting.corrections = [*(c for c in waiting.corrections if c != correction), correction]
        self._waiting[name] = waiting

    def _release(self, *stories: str) -> None:
        for story in stories:
            for correction in (self._waiting.pop(_for_story(story), None) or Waiting()).corrections:
                self._correct(correction)


def _mentions(name: str, _: Waiting) -> list[str]:
    kind, key = name.split("\t", 1)
    return mentions_of(DocRef.from_key(key)) if kind == "document" else []


def _for_document(document: DocRef) -> str:
    return f"document\t{document.key}"


def _for_story(story: str) -> str:
    return f"story\t{story}"
