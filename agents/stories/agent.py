"""The stories agent. Every accepted record passes through it, in one order, on its way to the analyses."""

from collections.abc import Sequence

from msgspec import structs

from agents.core.analysis import Analysis
from agents.core.corrections import (
    DeleteAccount,
    DeletePost,
    DescribeSources,
    EditPost,
    Forget,
    ListActors,
    Merge,
    MergeEntity,
    Move,
    Mute,
    NamePublisher,
    Rename,
    RenameEntity,
    SplitEntity,
)
from agents.core.documents import Document
from agents.core.events import (
    Accepted,
    CatchUpDue,
    Corrected,
    FeedbackGiven,
    OldNameCorrections,
    Reparsed,
    RoundEnd,
    StoryMerged,
    WatchSet,
)
from agents.core.identity import DocRef, stable_id
from agents.core.inputs import Feedback
from agents.core.settings import CommonConfig
from agents.core.storage import Storage
from agents.core.stories import Story
from agents.stories.assignment import StoryAssigner, founded_id
from agents.stories.catch_up import CatchUp
from agents.stories.feedback import keep_feedback
from agents.stories.forgetting import Forgetting
from agents.stories.history import History
from agents.stories.matching import Model, shipped_model
from agents.stories.rematch import Rematch
from agents.stories.store import StoryStore
from agents.stories.tables import WAITING, Waiting
from agents.stories.tweet_matching import TweetMatcher
from stream.agent import Agent, Context

MAX_WAITING_FEEDBACK = 2_000  # for one document


class StoriesAgent(Agent[Accepted]):
    def __init__(
        self,
        context: Context,
        config: CommonConfig,
        analyses: Sequence[Analysis] = (),
        model: Model | None = None,
    ) -> None:
        self._store = StoryStore(context, config, model or shipped_model(), analyses)
        self._assigner = StoryAssigner(self._store, TweetMatcher(self._store, config.cache))
        self._forgetting = Forgetting(context, self._store)
        self._waiting = Storage(context, config).table(WAITING)
        self._history = History(Storage(context, config), self._store)
        self._catch_up = CatchUp(context, self._store, analyses)
        self._rematch = Rematch(context, self._store, analyses)

    def process(self, record: Accepted) -> None:
        self._catch_up.begin(record)
        if isinstance(record, Corrected):
            self._history.record(record)
        match record:
            case RoundEnd(watches=True):
                self._rematch.step(record)
            case CatchUpDue():
                self._catch_up.step(record)
                self._rematch.next_round()
            case Reparsed() | RoundEnd():
                self._catch_up.step(record)
            case Document():
                self._on_document(record)
            case FeedbackGiven():
                self._on_feedback(record.feedback)
            case Corrected(correction=Forget() as what):
                self._forgetting.forget(what, record.arrived)
                self._waiting.remove(what, "forgotten")
            case Corrected(correction=DeletePost(id=post_id)):
                self._forgetting.delete_post(post_id, record.arrived)
            case Corrected(correction=EditPost() as edit):
                self._forgetting.drop_versions(edit, record.arrived)
            case Corrected(correction=DeleteAccount() as account):
                self._forgetting.delete_account(account, record.arrived)
            case Corrected(correction=Move() | Merge() | Rename() as correction):
                self._correct(correction)
                self._store.emit(record)
            case Corrected(correction=Mute(what="story") as mute):
                self._mute(mute, record.arrived)
            case Corrected(correction=NamePublisher(name=name, sources=sources)):
                self._store.catalog.name_publisher(name, sources)
                self._store.emit(record)
            case Corrected(correction=MergeEntity() | SplitEntity() | RenameEntity() | ListActors() as alias):
                self._store.watches.names.correct(alias)
                self._store.emit(record)
            case Corrected(correction=DescribeSources(sources=sources)):
                for named in self._store.catalog.describe(sources):
                    self._store.emit(Corrected(named, record.arrived))
            case OldNameCorrections():
                self._store.watches.names.correct(record)
            case WatchSet():
                self._rematch.on_watch(record)
                self._store.watches.set(record.id, record.query)
                self._store.emit(record)
            case _:
                self._store.emit(record)
        self._store.expire()

    def _on_document(self, document: Document) -> None:
        store, ref = self._store, document.ref
        if self._forgetting.is_outdated(document):
            return
        if ref.key in store.archive.entries:
            self._assigner.edit(store.watches.names.linked(document))
            return
        waiting = self._waiting.pop(_for_document(ref), None) or Waiting()
        if self._forgetting.blocks(document):
            return
        document = store.watches.names.linked(document)
        self._catch_up.hold(document)
        moves = [correction for correction in waiting.corrections if isinstance(correction, Move)]
        self._assigner.assign(document, self._destination(moves[-1]) if moves else None)
        self._rematch.on_arrival(ref.key)
        if self._waiting:
            story, founded = store.archive.entries[ref.key].story, founded_id(ref)
            # On a rebuild, the document after which a story was named may not be its first any more.
            if _for_story(founded) in self._waiting and store.catalog.get(founded) is None:
                store.catalog.alias(founded, story)
                store.emit(StoryMerged(founded, story))
            self._release(story, founded)
        for feedback in waiting.feedback:
            self._on_feedback(feedback)

    def _on_feedback(self, feedback: Feedback) -> None:
        if feedback.document.key in self._store.archive.entries:
            row = self._store.archive[feedback.document.key]
            keep_feedback(self._store.archive, feedback, row)
            self._store.emit(FeedbackGiven(feedback, row.document, row.story))
        else:
            waiting = self._waiting.get(_for_document(feedback.document)) or Waiting()
            waiting.feedback = [*waiting.feedback, feedback][-MAX_WAITING_FEEDBACK:]
            self._waiting[_for_document(feedback.document)] = waiting

    def _correct(self, correction: Move | Merge | Rename) -> None:
        store = self._store
        if isinstance(correction, Move):
            self._move(correction)
        elif (story := self._find(correction.story)) is None:
            self._wait(_for_story(store.catalog.resolve(correction.story)), correction)
        elif isinstance(correction, Rename):
            story.name = correction.title.strip() or None
            store.catalog.save(story)
        elif (survivor := self._find(correction.into)) is None:
            self._wait(_for_story(store.catalog.resolve(correction.into)), correction)
        elif survivor.id != story.id:
            survivor.pinned = True
            store.merge(story, survivor)

    def _mute(self, mute: Mute, arrived: float) -> None:
        if story := self._find(mute.name):
            mute = structs.replace(mute, name=story.id)
        else:  # an empty row makes the mute follow, should the story arrive under another id
            self._waiting.setdefault(_for_story(mute.name), Waiting())
        self._store.emit(Corrected(mute, arrived))

    def _move(self, move: Move) -> None:
        store, key = self._store, move.document.key
        if key not in store.archive.entries:
            self._wait(_for_document(move.document), move)
            return
        target = store.story_for(self._destination(move), store.archive[key].document)
        if target.id != store.archive.entries[key].story:
            target.pinned = True
            store.move([key], target)
            self._release(target.id)

    def _destination(self, move: Move) -> str:
        if move.story is not None:
            story = self._find(move.story)
            return story.id if story else move.story
        name = stable_id("moved", move.document.key)
        # It may have been moved out before, and that story merged or joined by others since.
        while self._store.catalog.resolve(name) != name or any(
            key != move.document.key and not self._store.archive.entries[key].original
            for key in self._store.archive.members(name)
        ):
            name = stable_id("moved", name)
        return name

    def _find(self, name: str) -> Story | None:
        """Find a story by its id or, after a rebuild, by the document that the id was derived from."""
        store = self._store
        if story := store.catalog.get(name):
            return story
        if (key := store.archive.founder(name)) and (
            story := store.catalog.get(store.archive.entries[key].story)
        ):
            store.catalog.alias(store.catalog.resolve(name), story.id)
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


def _for_document(document: DocRef) -> str:
    return f"document\t{document.key}"


def _for_story(story: str) -> str:
    return f"story\t{story}"
