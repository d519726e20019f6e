"""The base class of every analysis's agent."""

from typing import Any

from agents.core import labels
from agents.core.alerts import Alert, AlertRaised, Audience, Gist
from agents.core.events import (
    Corrected,
    DeleteNotice,
    DocumentAdded,
    DocumentRemoved,
    Event,
    FeedbackGiven,
    Forgotten,
    ReferenceAdded,
    StoryExpired,
    StoryMerged,
    WatchSet,
)
from agents.core.identity import TweetIds
from agents.core.settings import CommonConfig
from agents.core.storage import Storage
from agents.core.topics import RAISED
from stream.agent import Agent, Context


class AnalysisAgent(Agent[Event]):
    """Runs one partition of an analysis. It has a hook for each event, and most agents need only the first.

    `self.table(TABLE)` gives a table's rows. They are deleted as the table declares: before the hook of a
    removal, so that it can settle what remains, and after the hook of a story's end or a watch's, so that
    it can carry something over.

    An agent may be built anew between any two events, so its constructor derives all that it keeps in
    memory from its tables.
    """

    def __init__(self, context: Context, config: CommonConfig) -> None:
        self.context, self.storage = context, Storage(context, config)
        self.table = self.storage.table
        self.config: Any = config  # every setting, the analysis's own among them
        self._title_tweet: dict[str, TweetIds] = {}
        self._old_news = False

    def process(self, record: Event) -> None:
        storage = self.storage
        storage.document, self._title_tweet, self._old_news = None, {}, False
        match record:
            case DocumentAdded(story=story):
                storage.document, self._old_news = (
                    record.document,
                    record.document.backfill or record.catch_up,
                )
                if story.title_from and story.title_tweet:
                    self._title_tweet = {story.title_from.key: story.title_tweet}
                self.on_document(record)
            case DocumentRemoved():
                storage.move_out(record.document, record.story)
                self.on_document_removed(record)
            case StoryMerged() | StoryExpired():
                self.on_story_ended(record)
                storage.expire(labels.story(record.story))
            case WatchSet():
                self.on_watch(record)
                if record.query is None:
                    storage.expire(labels.watch(record.id))
            case Forgotten() | DeleteNotice():
                storage.forget(record.what)
                self.on_forget(record)
                # Sent from here, it arrives after every alert of ours that may quote the text.
                self.context.emit(RAISED, record)
            case ReferenceAdded():
                self.on_reference(record)
            case FeedbackGiven():
                self.on_feedback(record)
            case Corrected():
                self.on_correction(record)

    def alert(
        self,
        alert: Alert,
        tweets: dict[str, TweetIds] | None = None,
        once_besides: Audience | None = None,
        gist: Gist | None = None,
    ) -> None:
        """Raise an alert, except for a backfill or a catch-up. `tweets` has the quoted ones' ids, by key."""
        if not self._old_news:
            self.context.emit(
                RAISED, AlertRaised(alert, self._title_tweet | (tweets or {}), once_besides, gist)
            )

    def on_document(self, event: DocumentAdded) -> None:
        """A document was added to a story. Raise no alert if `event.quiet` is true."""

    def on_document_removed(self, event: DocumentRemoved) -> None:
        """A document left a story. `on_document` follows, for its new story."""

    def on_story_ended(self, event: StoryMerged | StoryExpired) -> None:
        """After a merge, `on_document` follows for each retained document, in the surviving story."""

    def on_forget(self, event: Forgotten | DeleteNotice) -> None:
        """A user or a platform asked for documents to be removed. None of their text may remain."""

    def on_watch(self, event: WatchSet) -> None:
        """A watch was added, changed or removed."""

    def on_reference(self, event: ReferenceAdded) -> None:
        """A text that says what is already known of a subject has arrived."""

    def on_feedback(self, event: FeedbackGiven) -> None:
        """A user labelled a document."""

    def on_correction(self, event: Corrected) -> None:
        """A user overruled the service."""
