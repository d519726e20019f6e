"""What intake tells stories, and what stories tells the analyses after it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from msgspec import Struct, field, structs

from agents.records.corrections import Correction, DeleteAccount, DeletePost, Forget
from agents.records.documents import Document, Readings, Sentence
from agents.records.identity import DocRef, Posted
from agents.records.inputs import Feedback
from agents.watches.records import StandingQuery, WatchTopic
from stream.topics import Topic


class Known(Struct, kw_only=True, tag=True):
    """A reference after intake has read it: what is already known of a subject."""

    subject: str
    lang: str
    document: Document  # its text, read as an article is
    fetched: bool = False


class WatchSet(Struct, tag=True):
    id: str
    query: StandingQuery | None  # None removes it


class Corrected(Struct, tag=True):
    """Stories passes on every correction but the removals, which become `Forgotten` and `Deleted`."""

    correction: Correction
    arrived: float


class FeedbackGiven(Struct, tag=True):
    feedback: Feedback
    # Stories fills these in, and holds the feedback back until it has the document.
    document: Document | None = None
    story: str = ""
    again: bool = False  # it was given before, and its document has just been refiled or edited
    learned: bool = False  # with `again`: this story has already been sent it


class StoryState(Struct, kw_only=True):
    """A story as it stands with the document just filed."""

    id: str
    title: str
    title_from: DocRef | None  # whose headline it is; None if a user named the story
    subject: str | None
    articles: int  # duplicates left out
    voices: int  # independent publishers of those articles
    title_post: Posted | None = None  # if `title_from` is a tweet


class Filed(Struct, kw_only=True, omit_defaults=True, tag=True):
    """A document has its story. An exact repeat of a record is not filed again."""

    document: Document
    story: StoryState
    voice: str  # equal for all of one publisher's sources; unique to the document if the source is unknown
    duplicate_of: DocRef | None = None  # a reprint or repost: no alert, no corroboration, no statistics
    edit: bool = False  # a new version of a document filed before; statistics count the first only
    refiled: bool = False  # moved here by a merge or a correction: it is new only to this story
    recast: bool = False  # with `refiled`: it was a copy and is now an original, or the reverse
    boilerplate: list[int] = field(default_factory=list)  # indexes of sentences that are page furniture
    idf: dict[str, float] = field(default_factory=dict)  # of each term, over the recent corpus
    topic: WatchTopic | None = None  # the watch whose id is the story's
    watches: list[WatchTopic] = field(default_factory=list)  # the other watches that it matches
    for_watches: bool = False  # this one record is for those watches as well as for the story

    @property
    def quiet(self) -> bool:
        """It builds state, but must raise no alert."""
        return self.refiled or self.document.backfill or self.duplicate_of is not None

    @property
    def only_moved(self) -> bool:
        """An analysis that is blind to stories has just its row to renew."""
        return self.refiled and not self.recast

    @property
    def subject(self) -> str | None:
        return self.document.subject or self.story.subject

    def cut(self, readings: Readings, sentences: list[Sentence]) -> "Filed":
        """With only these readings and sentences, and no title, links, term weights or watches."""
        document = structs.replace(
            self.document, title=None, links=[], sentences=sentences, readings=readings
        )
        return structs.replace(self, document=document, idf={}, topic=None, watches=[])

    def content(self) -> list[tuple[int, Sentence]]:
        """The sentences that are not boilerplate, with their indexes."""
        skipped = set(self.boilerplate)
        return [(i, sentence) for i, sentence in enumerate(self.document.sentences) if i not in skipped]


class Removed(Struct, tag=True):
    """A document was taken out of a story. It is then filed, `refiled`, in its new one."""

    document: DocRef
    story: str
    returns: bool = False  # to the same story, as an original and its reprints change places


class Merged(Struct, tag=True):
    """A story has ended in another. Its retained documents are then filed, `refiled`, in the survivor."""

    story: str
    into: str


class Expired(Struct, tag=True):
    """A story is retained no more, and neither is any of its documents."""

    story: str


class Forgotten(Struct, tag=True):
    """No text of the documents covered, and no mention of them, may stay in any table."""

    what: Forget
    story: str | None = None  # given for one document that stories still retained
    asked: float = 0  # when the request arrived, if it was not for such a document


class Deleted(Struct, tag=True):
    """A platform's notice, for the tweets that have left the retention. Retained ones were `Forgotten`."""

    what: DeletePost | DeleteAccount


Accepted = Document | Known | WatchSet | Corrected | FeedbackGiven
Event = (
    Filed | Removed | Merged | Expired | Forgotten | Deleted | Known | WatchSet | Corrected | FeedbackGiven
)


@dataclass(frozen=True)
class Route:
    """How an analysis is fed. `select` runs inside the stories agent, on every event, so it is cheap.

    It yields what to send, cut down to the fields needed, each with its key (None: every partition).
    What has a list of keys is sent once to each partition that holds any of them.
    """

    topic: Topic[Any]
    select: Callable[[Event], Iterable[tuple[str | list[str] | None, Event]]]
