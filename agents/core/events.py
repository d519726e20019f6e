"""What intake tells stories, and what stories tells the analyses after it."""

from typing import Any

from msgspec import Struct, field, structs

from agents.core.corrections import Correction, DeleteAccount, DeletePost, Forget
from agents.core.documents import Document, Sentence
from agents.core.identity import DocRef, TweetIds
from agents.core.inputs import Feedback
from agents.core.watches import StandingQuery, WatchTopic


class ReferenceAdded(Struct, kw_only=True, tag="Known"):
    """A reference after intake has read it: what is already known of a subject."""

    subject: str
    lang: str
    document: Document  # its text, read as an article is
    fetched: bool = False


class WatchSet(Struct, tag="WatchSet"):
    id: str
    query: StandingQuery | None  # None removes it


class Corrected(Struct, tag="Corrected"):
    """Stories passes on every correction but the removals, which become `Forgotten` and `DeleteNotice`."""

    correction: Correction
    arrived: float


class FeedbackGiven(Struct, tag="FeedbackGiven"):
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
    title_post: TweetIds | None = None  # if `title_from` is a tweet


class DocumentAdded(Struct, kw_only=True, omit_defaults=True, tag="Filed"):
    """A document has its story. An exact repeat of a record is not filed again."""

    document: Document
    story: StoryState
    voice: str  # equal for all of one publisher's sources; unique to the document if the source is unknown
    duplicate_of: DocRef | None = None  # a reprint or repost: no alert, no corroboration, no statistics
    edit: bool = False  # a new version of a document filed before; statistics count the first only
    # A merge or a correction brought it here, so it is new only to this story.
    moved: bool = field(default=False, name="refiled")
    # With `moved`: it was a copy and is now an original, or the reverse.
    copy_changed: bool = field(default=False, name="recast")
    boilerplate: list[int] = field(default_factory=list)  # indexes of sentences that are page furniture
    idf: dict[str, float] = field(default_factory=dict)  # of each term, over the recent corpus
    topic: WatchTopic | None = None  # the watch whose id is the story's
    watches: list[WatchTopic] = field(default_factory=list)  # the other watches that it matches
    for_watches: bool = False  # this one record is for those watches as well as for the story

    @property
    def quiet(self) -> bool:
        """It builds state, but must raise no alert."""
        return self.moved or self.document.backfill or self.duplicate_of is not None

    @property
    def only_moved(self) -> bool:
        """An analysis that is blind to stories has just its row to renew."""
        return self.moved and not self.copy_changed

    @property
    def subject(self) -> str | None:
        return self.document.subject or self.story.subject

    def cut(self, sentences: list[Sentence], **changes: Any) -> "DocumentAdded":
        """With only these sentences, and no title, links, term weights or watches, so that it is small."""
        document = structs.replace(self.document, title=None, links=[], sentences=sentences, **changes)
        return structs.replace(self, document=document, idf={}, topic=None, watches=[])

    def content(self) -> list[tuple[int, Sentence]]:
        """The sentences that are not boilerplate, with their indexes."""
        skipped = set(self.boilerplate)
        return [(i, sentence) for i, sentence in enumerate(self.document.sentences) if i not in skipped]


class DocumentRemoved(Struct, tag="Removed"):
    """A document was taken out of a story. It is then filed, `moved`, in its new one."""

    document: DocRef
    story: str
    returns: bool = False  # to the same story, as an original and its reprints change places


class StoryMerged(Struct, tag="Merged"):
    """A story has ended in another. Its retained documents are then filed, `moved`, in the survivor."""

    story: str
    into: str


class StoryExpired(Struct, tag="Expired"):
    """A story is retained no more, and neither is any of its documents."""

    story: str


class Forgotten(Struct, tag="Forgotten"):
    """No text of the documents covered, and no mention of them, may stay in any table."""

    what: Forget
    story: str | None = None  # given for one document that stories still retained
    asked: float = 0  # when the request arrived, if it was not for such a document


class DeleteNotice(Struct, tag="Deleted"):
    """A platform's notice, for the tweets that have left the retention. Retained ones were `Forgotten`."""

    what: DeletePost | DeleteAccount


Accepted = Document | ReferenceAdded | WatchSet | Corrected | FeedbackGiven
Event = (
    DocumentAdded
    | DocumentRemoved
    | StoryMerged
    | StoryExpired
    | Forgotten
    | DeleteNotice
    | ReferenceAdded
    | WatchSet
    | Corrected
    | FeedbackGiven
)
