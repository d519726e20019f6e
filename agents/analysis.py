"""What the agents after stories have in common."""

from abc import abstractmethod

from agents.records.alerts import Alert, Raised
from agents.records.events import (
    Corrected,
    Deleted,
    Event,
    Expired,
    FeedbackGiven,
    Filed,
    Forgotten,
    Known,
    Merged,
    Removed,
    WatchSet,
)
from agents.records.identity import Posted
from agents.topics import RAISED
from stream.agent import Agent, Context


class Analysis(Agent[Event]):
    """Has a method for each event. It gets those that its route selects, and always `Forgotten`."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._title_post: dict[str, Posted] = {}

    def process(self, record: Event) -> None:
        self._title_post = {}
        match record:
            case Filed(story=story):
                if story.title_from and story.title_post:
                    self._title_post = {story.title_from.key: story.title_post}
                self.filed(record)
            case Removed():
                self.removed(record)
            case Merged():
                self.merged(record)
            case Expired():
                self.expired(record)
            case Known():
                self.known(record)
            case WatchSet():
                self.watch_set(record)
            case FeedbackGiven():
                self.feedback_given(record)
            case Corrected():
                self.corrected(record)
            case Forgotten():
                self.forgotten(record)
                # Sent from here, it arrives after every alert of ours that may quote the text.
                self.context.emit(RAISED, record)
            case Deleted():
                self.deleted(record)
                self.context.emit(RAISED, record)

    def alert(self, alert: Alert, posts: dict[str, Posted] | None = None) -> None:
        """`posts` has the tweets that it quotes, by key. One that titles the story need not be given."""
        self.context.emit(RAISED, Raised(alert, self._title_post | (posts or {})))

    @abstractmethod
    def filed(self, event: Filed) -> None: ...

    @abstractmethod
    def forgotten(self, event: Forgotten) -> None: ...

    def deleted(self, event: Deleted) -> None: ...

    def removed(self, event: Removed) -> None: ...

    def merged(self, event: Merged) -> None:
        self.expired(Expired(event.story))

    def expired(self, event: Expired) -> None: ...

    def known(self, event: Known) -> None: ...

    def watch_set(self, event: WatchSet) -> None: ...

    def feedback_given(self, event: FeedbackGiven) -> None: ...

    def corrected(self, event: Corrected) -> None: ...
