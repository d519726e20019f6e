"""The records that intake sends to stories, and the events that stories sends to the analyses."""

from typing import Any

from msgspec import Raw, Struct, field, structs

from agents.core.corrections import Correction, DeleteAccount, DeletePost, Forget, MergeEntity, SplitEntity
from agents.core.documents import Document, Sentence
from agents.core.identity import DocRef, TweetIds
from agents.core.inputs import Feedback
from agents.core.watches import StandingQuery, WatchMatch


class ReferenceAdded(Struct, kw_only=True, tag="Known"):
    """A parsed reference text, which says what is already known of a subject."""

    subject: str
    lang: str
    document: Document  # its text, read as an article is
    fetched: bool = False


class WatchSet(Struct, tag="WatchSet"):
    id: str
    query: StandingQuery | None  # None removes it


class Corrected(Struct, tag="Corrected"):
    """A user's correction. Stories passes each on, but turns removals into `Forgotten` and `DeleteNotice`."""

    correction: Correction
    arrived: float


class FeedbackGiven(Struct, tag="FeedbackGiven"):
    feedback: Feedback
    # Stories fills these in, and holds the feedback back until it has the document.
    document: Document | None = None
    story: str = ""
    again: bool = False  # it was given before, and its document has just been moved or edited
    learned: bool = False  # with `again`: this story was sent it before


class StoryState(Struct, kw_only=True):
    """A story's title and counts, just after a document was added to it."""

    id: str
    title: str
    title_from: DocRef | None  # whose headline it is; None if a user named the story
    subject: str | None
    articles: int  # duplicates left out
    voices: int  # independent publishers of those articles
    title_tweet: TweetIds | None = field(default=None, name="title_post")  # if `title_from` is a tweet
    pinned: bool = False  # a user chose its documents
    languages: list[str] = field(default_factory=list)


class DocumentAdded(Struct, kw_only=True, omit_defaults=True, tag="Filed"):
    """A document was added to a story. An exact repeat of a record causes no second event."""

    document: Document
    story: StoryState
    voice: str  # equal for all of one publisher's sources; unique to the document if the source is unknown
    duplicate_of: DocRef | None = None  # a reprint or repost: no alert, no corroboration, no statistics
    translation: bool = False  # its story already had the same text in another language, so it is no voice
    translation_of: DocRef | None = None  # that text; given only when the translation arrives
    edit: bool = False  # a new version of a document added before; statistics count the first only
    # A merge or a correction brought it here, so it is new only to this story.
    moved: bool = field(default=False, name="refiled")
    # With `moved`: it was a copy and is now an original, or the reverse.
    copy_changed: bool = field(default=False, name="recast")
    boilerplate: list[int] = field(default_factory=list)  # the indexes of such sentences
    idf: dict[str, float] = field(default_factory=dict)  # of an article's terms, over the recent corpus
    topic: WatchMatch | None = None  # the watch whose id is the story's
    watches: list[WatchMatch] = field(default_factory=list)  # the other watches that it matches
    for_watches: bool = False  # this one record is for those watches as well as for the story
    catch_up: bool = False  # it was stored before the analysis was added, so it is old news
    # With `catch_up`: it was sent before, and comes again only for watches that start from the archive.
    rematched: bool = False

    @property
    def matches(self) -> list[WatchMatch]:
        """Every watch whose query the document matches."""
        return [watch for watch in (self.topic, *self.watches) if watch and watch.prominence]

    @property
    def quiet(self) -> bool:
        """Whether the analyses must update their state without raising an alert."""
        return self.moved or self.catch_up or self.document.backfill or self.duplicate_of is not None

    @property
    def only_moved(self) -> bool:
        """Whether only its story changed. An analysis that ignores stories need not count it again."""
        return self.moved and not self.copy_changed

    @property
    def subject(self) -> str | None:
        return self.document.subject or self.story.subject

    def cut(self, sentences: list[Sentence], **changes: Any) -> "DocumentAdded":
        """A smaller copy, with only these sentences, and no title, links, term weights or watches."""
        document = structs.replace(self.document, title=None, links=[], sentences=sentences, **changes)
        return structs.replace(self, document=document, idf={}, topic=None, watches=[])

    def content(self) -> list[tuple[int, Sentence]]:
        """The sentences that are not boilerplate, with their indexes."""
        skipped = set(self.boilerplate)
        return [(i, sentence) for i, sentence in enumerate(self.document.sentences) if i not in skipped]


class DocumentRemoved(Struct, tag="Removed"):
    """A document left a story. A `DocumentAdded` with `moved` follows, for its new story."""

    document: DocRef
    story: str
    returns: bool = False  # to the same story, as an original and its reprints change places


class StoryMerged(Struct, tag="Merged"):
    """A story was merged into another. A `DocumentAdded` with `moved` follows for each document."""

    story: str
    into: str


class StoryExpired(Struct, tag="Expired"):
    """A story was evicted, and so were all its documents."""

    story: str


class Forgotten(Struct, tag="Forgotten"):
    """A user asked to forget documents. No table may keep their text, or any mention of them."""

    what: Forget
    story: str | None = None  # the story, if it is one document that was still retained
    asked: float = 0  # otherwise, when the request arrived


class DeleteNotice(Struct, tag="Deleted"):
    """A platform deleted a post or an account. Tweets that stories still held came as `Forgotten`."""

    what: DeletePost | DeleteAccount


class Reparse(Struct, tag="Reparse"):
    """Stories asks for the features that a retained document lacks. See `agents/stories/catch_up.py`."""

    document: Document
    version: int  # stories' fingerprint of its text
    analyses: list[str]


class Extracted(Struct, omit_defaults=True):
    """What a second parse adds to a document. The fields are those of `Document`."""

    features: dict[str, Raw]
    vector: bytes = b""


class Reparsed(Struct, tag="Reparsed"):
    """The answer to `Reparse`."""

    document: DocRef
    version: int
    extracted: Extracted


class RoundEnd(Struct, tag="RoundEnd"):
    """Follows a round of `Reparse` records on each partition, and comes back to stories after the answers."""

    round: int
    watches: bool = False  # the round is of `agents/stories/rematch.py`, and had no `Reparse`


class CatchUpDue(Struct, tag="CatchUpDue"):
    """A worker found at its start that an analysis has yet to get retained documents."""


class OldNameCorrections(Struct, tag="OldNameCorrections"):
    """Release 0.1.0 applied these to the graph alone. A starting worker sends them to stories."""

    corrections: list[MergeEntity | SplitEntity]


CatchUpStep = Reparsed | RoundEnd | CatchUpDue
Accepted = Document | ReferenceAdded | WatchSet | Corrected | FeedbackGiven | CatchUpStep | OldNameCorrections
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
